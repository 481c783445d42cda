#include "cementite/fem/solvers/multigrid/level.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

template <class T>
DeviceArray<T> converted(const ExecutionSpace& space, const DeviceArray<double>& values) {
  const auto size = static_cast<GlobalIndex>(values.size());
  auto result = allocate<T>(space, values.label(), size);
  convert_values(space, size, values.data(), result.data());
  return result;
}

template <class T>
void finish_product(const ExecutionSpace& space, GlobalIndex size, const T* x, const T* product,
                    const Update<T>& update) {
  for_each(
      space, "Cementite::Amg::update", size,
      KOKKOS_LAMBDA(GlobalIndex i) { update.store(i, update.line(i, x), product[i]); });
}

template <class T>
void first_sweep(const ExecutionSpace& space, GlobalIndex size, T length, const T* weights,
                 const T* b, T* x) {
  for_each(
      space, "Cementite::Amg::first_sweep", size,
      KOKKOS_LAMBDA(GlobalIndex i) { x[i] = length * weights[i] * b[i]; });
}

// Of a symmetric tridiagonal matrix, by bisection: all lie below x if x I - T has positive pivots.
double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  double low = 0;
  double high = 0;
  for (std::size_t k = 0; k < diagonal.size(); ++k) high += abs(diagonal[k]) + 2 * beside[k];
  for (int step = 0; step < 40; ++step) {
    const double x = (low + high) / 2;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k) {
      pivot = x - diagonal[k] - beside[k] * beside[k] / pivot;
    }
    (pivot > 0 ? high : low) = x;
  }
  return high;
}

// From below, by Lanczos steps on weights * A, which is symmetric in the product x y / weights.
template <class T>
double estimate_radius(const Level<T>& level, const T* weights, int n_steps) {
  const IndexMap& nodes = level.nodes();
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::lanczos";
  const int b = level.width();
  DeviceArray<T> v = level.solution;
  DeviceArray<T> before = level.scratch;
  const GlobalIndex first = nodes.first_owned() * b;
  const double scale = std::sqrt(3 / static_cast<double>(nodes.n_global() * b));
  for_each(
      space, label, level.n_owned(), KOKKOS_LAMBDA(GlobalIndex i) {
        v(i) = static_cast<T>(scale * noise(first + i) * sqrt(weights[i]));
      });
  std::vector<double> diagonal;
  std::vector<double> beside;
  double beta = 0;
  for (int step = 0; step < n_steps; ++step) {
    level.multiply(v, {.y = before.data(), .keep = static_cast<T>(-beta), .weights = weights});
    const T* x = v.data();
    T* y = before.data();
    const auto sums = sums_over<3>(
        nodes, label, KOKKOS_LAMBDA(Index node, double* to) {
          for (Index i = node * b; i < (node + 1) * b; ++i) {
            const double inverse = weights[i] > 0 ? 1.0 / weights[i] : 0;
            to[0] += inverse * x[i] * x[i];
            to[1] += inverse * x[i] * y[i];
            to[2] += inverse * y[i] * y[i];
          }
        });
    if (!(sums[0] > 0)) break;
    // All vectors keep the length of the first, which is only nearly 1.
    const double alpha = sums[1] / sums[0];
    diagonal.push_back(alpha);
    beside.push_back(beta);
    beta = std::sqrt(max(sums[2] / sums[0] - alpha * alpha, 0.0));
    if (!(beta > 1e-2 * abs(alpha)) || step + 1 == n_steps) break;
    const double inverse = 1 / beta;
    for_each(
        space, label, level.n_owned(),
        KOKKOS_LAMBDA(GlobalIndex i) { y[i] = static_cast<T>((y[i] - alpha * x[i]) * inverse); });
    std::swap(v, before);
  }
  return largest_eigenvalue(diagonal, beside);
}

}  // namespace

template <class T>
Level<T>::Level(NodeMap nodes, const BlockMatrix& A, const Rows& rows, bool single)
    : nodes_(std::move(nodes)),
      width_(A.width),
      matrix_(nodes_->context().space(), A, single, rows.largest > 0 ? rows.largest : 1),
      weights_(converted<T>(nodes_->context().space(), rows.weights)) {
  solution = make_vector();
  scratch = make_vector();
}

template <class T>
Level<T>::Level(NodeMap nodes, int width, const LinearOperator<T>& K, const Rows& rows)
    : nodes_(std::move(nodes)),
      width_(width),
      action_(&K),
      vectors_(std::make_shared<std::vector<Vector<T>>>(3, Vector<T>(K.map()))),
      weights_(converted<T>(nodes_->context().space(), rows.weights)) {
  solution = (*vectors_)[0].values();
  scratch = (*vectors_)[1].values();
}

template <class T>
DeviceArray<T> Level<T>::make_vector() const {
  return allocate<T>(nodes_->context().space(), "Cementite::Amg::vector",
                     GlobalIndex{nodes_->n_local()} * width_);
}

template <class T>
void Level<T>::make_smoother(Smoother smoother, int sweeps, double bound) {
  double top = bound;
  if (!is_finite(bound)) top = 1.1 * estimate_radius(*this, weights_.data(), 16);
  if (!(top > 0)) top = 1;
  const double bottom = top / (1.6 * (sweeps * sweeps + 1));
  const double centre = (top + bottom) / 2;
  const double sigma = centre / (top - centre);
  steps_.assign(sweeps, {0, static_cast<T>(1 / centre)});
  if (smoother == Smoother::jacobi) {
    steps_.assign(sweeps, {0, static_cast<T>(1.6 / top)});
    return;
  }
  double rho = 1 / sigma;
  for (int k = 1; k < sweeps; ++k) {
    const double next = 1 / (2 * sigma - rho);
    steps_[k] = {static_cast<T>(next * rho), static_cast<T>(2 * next / (top - centre))};
    rho = next;
  }
}

template <class T>
void Level<T>::multiply(const DeviceArray<T>& x, const Update<T>& update) const {
  const ExecutionSpace& space = nodes_->context().space();
  if (has_entries()) {
    matrix_.multiply(*nodes_, x, update);
    return;
  }
  action_->apply((*vectors_)[x.data() == solution.data() ? 0 : 1], (*vectors_)[2]);
  finish_product(space, n_owned(), x.data(), (*vectors_)[2].values().data(), update);
}

template <class T>
void Level<T>::smooth(const T* b, DeviceArray<T>& x, DeviceArray<T>& other, bool from_zero) const {
  if (from_zero) {
    first_sweep(nodes_->context().space(), n_owned(), steps_[0].length, weights_.data(), b,
                x.data());
  }
  for (int k = from_zero ? 1 : 0; k < sweeps(); ++k) {
    const auto [momentum, length] = steps_[k];
    const T keep = from_zero && k == 1 ? 0 : -momentum;
    multiply(x, {other.data(), keep, 1 + momentum, -length, weights_.data(), b});
    std::swap(x, other);
  }
}

template class Level<float>;
template class Level<double>;

}  // namespace cementite::detail

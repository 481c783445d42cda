// The Chebyshev and Jacobi smoothers, and the eigenvalue estimate that a matrix-free level needs.

#include "cementite/fem/solvers/multigrid/level.hpp"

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

// Applies `update` to a product A x that a matrix-free operator has already computed.
template <class T>
void finish_product(const ExecutionSpace& space, GlobalIndex size, const T* x, const T* product,
                    const Update<T>& update) {
  for_each(
      space, "Cementite::Amg::update", size,
      KOKKOS_LAMBDA(GlobalIndex i) { update.store(i, update.line(i, x), product[i]); });
}

// A sweep from x = 0 needs no product: x = length W b.
template <class T>
void first_sweep(const ExecutionSpace& space, GlobalIndex size, T length, const T* weights,
                 const T* b, T* x) {
  for_each(
      space, "Cementite::Amg::first_sweep", size,
      KOKKOS_LAMBDA(GlobalIndex i) { x[i] = length * weights[i] * b[i]; });
}

// The largest eigenvalue of a symmetric tridiagonal matrix T, by bisection. All eigenvalues lie
// below x exactly if x I - T has positive pivots. `off_diagonal[k]` couples rows k - 1 and k.
double largest_eigenvalue(const std::vector<double>& diagonal,
                          const std::vector<double>& off_diagonal) {
  double low = 0;
  double high = 0;
  for (std::size_t k = 0; k < diagonal.size(); ++k) high += abs(diagonal[k]) + 2 * off_diagonal[k];
  for (int step = 0; step < 40; ++step) {
    const double x = (low + high) / 2;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k) {
      pivot = x - diagonal[k] - off_diagonal[k] * off_diagonal[k] / pivot;
    }
    (pivot > 0 ? high : low) = x;
  }
  return high;
}

// Estimates the spectral radius of W A from below, by Lanczos iteration in the inner product
// x^T W^-1 y, in which W A is symmetric. Overwrites the level's work vectors.
template <class T>
double estimate_spectral_radius(const Level<T>& level, const T* weights, int n_steps) {
  const IndexMap& nodes = level.nodes();
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::lanczos";
  const int b = level.width();
  DeviceArray<T> v = level.solution;
  DeviceArray<T> previous = level.scratch;
  const GlobalIndex first = nodes.first_owned() * b;
  const double scale = std::sqrt(3 / static_cast<double>(nodes.n_global() * b));
  for_each(
      space, label, level.n_owned(), KOKKOS_LAMBDA(GlobalIndex i) {
        v(i) = static_cast<T>(scale * noise(first + i) * sqrt(weights[i]));
      });
  std::vector<double> diagonal;
  std::vector<double> off_diagonal;
  double beta = 0;
  for (int step = 0; step < n_steps; ++step) {
    level.multiply(v, {.y = previous.data(), .keep = static_cast<T>(-beta), .weights = weights});
    const T* x = v.data();
    T* y = previous.data();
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
    // The Lanczos vectors keep the norm of the first, which is only close to 1, so divide by it.
    const double alpha = sums[1] / sums[0];
    diagonal.push_back(alpha);
    off_diagonal.push_back(beta);
    beta = std::sqrt(max(sums[2] / sums[0] - alpha * alpha, 0.0));
    if (!(beta > 1e-2 * abs(alpha)) || step + 1 == n_steps) break;
    const double inverse = 1 / beta;
    for_each(
        space, label, level.n_owned(),
        KOKKOS_LAMBDA(GlobalIndex i) { y[i] = static_cast<T>((y[i] - alpha * x[i]) * inverse); });
    std::swap(v, previous);
  }
  return largest_eigenvalue(diagonal, off_diagonal);
}

}  // namespace

template <class T>
Level<T>::Level(NodeMap nodes, const BlockMatrix& A, const RowProperties& rows, bool single)
    : nodes_(std::move(nodes)),
      width_(A.width),
      matrix_(nodes_->context().space(), A, single, rows.max_diagonal > 0 ? rows.max_diagonal : 1),
      weights_(converted<T>(nodes_->context().space(), rows.weights)) {
  solution = make_vector();
  scratch = make_vector();
}

template <class T>
Level<T>::Level(NodeMap nodes, int width, const LinearOperator<T>& K, const RowProperties& rows)
    : nodes_(std::move(nodes)),
      width_(width),
      operator_(&K),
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
void Level<T>::make_smoother(Smoother smoother, int sweeps, double spectral_bound) {
  double lambda_max = spectral_bound;
  if (!is_finite(spectral_bound))
    lambda_max = 1.1 * estimate_spectral_radius(*this, weights_.data(), 16);
  if (!(lambda_max > 0)) lambda_max = 1;
  // The Chebyshev polynomial damps [lambda_min, lambda_max], and the coarse levels take the
  // eigenvalues below. A higher degree covers a wider interval.
  const double lambda_min = lambda_max / (1.6 * (sweeps * sweeps + 1));
  const double centre = (lambda_max + lambda_min) / 2;
  const double sigma = centre / (lambda_max - centre);
  steps_.assign(sweeps, {0, static_cast<T>(1 / centre)});
  if (smoother == Smoother::jacobi) {
    steps_.assign(sweeps, {0, static_cast<T>(1.6 / lambda_max)});
    return;
  }
  // The three-term recurrence of Chebyshev iteration.
  double rho = 1 / sigma;
  for (int k = 1; k < sweeps; ++k) {
    const double next = 1 / (2 * sigma - rho);
    steps_[k] = {static_cast<T>(next * rho), static_cast<T>(2 * next / (lambda_max - centre))};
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
  operator_->apply((*vectors_)[x.data() == solution.data() ? 0 : 1], (*vectors_)[2]);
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
    // `other` holds the previous iterate, except that a zero start was never written there.
    const T keep = from_zero && k == 1 ? 0 : -momentum;
    multiply(x, {other.data(), keep, 1 + momentum, -length, weights_.data(), b});
    std::swap(x, other);
  }
}

template class Level<float>;
template class Level<double>;

}  // namespace cementite::detail

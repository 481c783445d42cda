// The Chebyshev and Jacobi smoothers, and the eigenvalue estimate that they may need.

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

// Applies `update` to a product that has already been computed.
template <class T>
void finish_product(const ExecutionSpace& space, GlobalIndex size, const T* x, const T* product,
                    const Update<T>& update) {
  for_each(
      space, "Cementite::Amg::update", size,
      KOKKOS_LAMBDA(GlobalIndex i) { update.store(i, update.line(i, x), product[i]); });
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

template <class T>
double level_dot(const Level<T>& level, const T* x, const T* y) {
  const int b = level.width();
  return sums_over<1>(
      level.nodes(), "Cementite::Amg::lanczos", KOKKOS_LAMBDA(Index node, double* sums) {
        for (Index i = node * b; i < (node + 1) * b; ++i) sums[0] += double{x[i]} * y[i];
      })[0];
}

// Estimates the spectral radius of W A from below, by Lanczos iteration on loads v in the inner
// product v^T W v. `weights` scale the first load. Overwrites the level's work vectors.
template <class T>
double estimate_spectral_radius(const Level<T>& level, const T* weights, int n_steps) {
  const IndexMap& nodes = level.nodes();
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::lanczos";
  DeviceArray<T> v = level.make_vector();
  DeviceArray<T> previous = level.scratch;
  T* z = level.solution.data();
  const GlobalIndex first = nodes.first_owned() * level.width();
  for_each(
      space, label, level.n_owned(), KOKKOS_LAMBDA(GlobalIndex i) {
        v(i) = weights[i] > 0 ? static_cast<T>(noise(first + i) / sqrt(weights[i])) : 0;
      });
  std::vector<double> diagonal;
  std::vector<double> off_diagonal;
  for (int step = 0; step < n_steps; ++step) {
    level.relax(v.data(), z, {z});
    const double length = std::sqrt(level_dot(level, v.data(), z));
    if (!(length > (step == 0 ? 0 : 1e-2 * abs(diagonal.back())))) break;
    off_diagonal.push_back(step == 0 ? 0 : length);
    T* x = v.data();
    T* y = previous.data();
    for_each(
        space, label, level.n_owned(), KOKKOS_LAMBDA(GlobalIndex i) {
          x[i] = static_cast<T>(x[i] / length);
          z[i] = static_cast<T>(z[i] / length);
        });
    level.multiply(level.solution, {.y = y, .keep = static_cast<T>(-off_diagonal.back())});
    const double alpha = level_dot(level, z, y);
    diagonal.push_back(alpha);
    for_each(
        space, label, level.n_owned(),
        KOKKOS_LAMBDA(GlobalIndex i) { y[i] = static_cast<T>(y[i] - alpha * x[i]); });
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
void Level<T>::set_patches(VertexPatches<T> patches) {
  patches_ = std::move(patches);
  residual_ = make_vector();
}

template <class T>
void Level<T>::relax(const T* r, const T* x, Update<T> update) const {
  if (patches_) return patches_->apply(r, x, update);
  update.weights = weights_.data();
  finish_product(nodes_->context().space(), n_owned(), x, r, update);
}

template <class T>
void Level<T>::make_smoother(Smoother smoother, int sweeps, double spectral_bound) {
  double lambda_max = spectral_bound;
  // A single sweep stays stable if the estimate is 30% low, and so needs fewer Lanczos steps.
  if (!is_finite(spectral_bound))
    lambda_max = 1.1 * estimate_spectral_radius(*this, weights_.data(), sweeps == 1 ? 10 : 16);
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
  // A sweep from x = 0 needs no product.
  if (from_zero) relax(b, x.data(), {.y = x.data(), .factor = steps_[0].length});
  for (int k = from_zero ? 1 : 0; k < sweeps(); ++k) {
    const auto [momentum, length] = steps_[k];
    // `other` holds the previous iterate, except that a zero start was never written there.
    const T keep = from_zero && k == 1 ? 0 : -momentum;
    if (patches_) {
      multiply(x, {.y = residual_.data(), .b = b});
      relax(residual_.data(), x.data(), {other.data(), keep, 1 + momentum, -length});
    } else {
      multiply(x, {other.data(), keep, 1 + momentum, -length, weights_.data(), b});
    }
    std::swap(x, other);
  }
}

template class Level<float>;
template class Level<double>;

}  // namespace cementite::detail

// The iteration is written as a Rayleigh-Ritz step on a basis that grows by the residuals, which
// spans the same block Krylov space as the three-term recurrence, and keeps its orthogonality.

#include "cementite/fem/solvers/eigenproblems/block_lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/solvers/diagnostics/failure.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The basis holds this many blocks, and a restart keeps two.
constexpr Index most_blocks = 5;

void divide_by_root(const Vector<double>& squares, Vector<double>& x) {
  const auto from = squares.view();
  const auto to = x.view();
  for_each(
      x.context().space(), "Cementite::lanczos::start", x.size(),
      KOKKOS_LAMBDA(Index i) { to[i] /= sqrt(from[i]); });
}

}  // namespace

BlockLanczos::BlockLanczos(LanczosProblem problem, Index width)
    : problem_(std::move(problem)),
      width_(width),
      V_(problem_.W.map(), most_blocks * width),
      WV_(V_.map(), V_.columns()),
      TV_(V_.map(), V_.columns()),
      residuals_(V_.map(), width),
      spare_(V_.map(), 2 * width) {
  Vector<double> x(V_.map());
  const Vector<double> diagonal = problem_.W.diagonal();
  for (Index j = 0; j < width; ++j) {
    fill_with_noise(j, x);
    divide_by_root(diagonal, x);  // so that a soft or light region has its share
    copy_free(x, problem_.constrained, V_.data(j));
  }
  extend(width);
  if (size_ < width) throw SolverError(problem_.name + " is singular; check its coefficients");
  rayleigh_ritz();
}

void BlockLanczos::step(const std::function<bool(const RitzPair&)>& is_active) {
  if (size_ + width_ > V_.columns()) keep_best(2 * width_);
  Index count = 0;
  for (Index j = 0; j < width_; ++j) {
    if (!is_active(pairs_[j])) continue;
    copy_columns(columns(residuals_, j, 1), V_.data(size_ + count++));
  }
  extend(count);
  rayleigh_ritz();
}

void BlockLanczos::restart() {
  keep_best(width_);
  size_ = 0;
  extend(width_);
  rayleigh_ritz();
}

MultiVector BlockLanczos::eigenvectors(Index count) const {
  DenseMatrix C = ritz_.part(0, 0, size_, count);
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < size_; ++i) C(i, j) /= pairs_[j].value;
  }
  MultiVector X(V_.map(), count);
  combine(1, columns(TV_, 0, size_), C, 0, X.data());
  return X;
}

// Replaces the columns of V from `first` on by their product with C.
void BlockLanczos::transform(MultiVector& V, Index first, const DenseMatrix& C) {
  combine(1, columns(V, first, C.rows()), C, 0, spare_.data());
  copy_columns(columns(spare_, 0, C.columns()), V.data(first));
}

void BlockLanczos::keep_best(Index count) {
  const DenseMatrix C = ritz_.part(0, 0, size_, count);
  for (MultiVector* V : {&V_, &WV_, &TV_}) transform(*V, 0, C);
  size_ = count;
}

// Takes the `count` columns after the basis into it, less those that depend on the others.
void BlockLanczos::extend(Index count) {
  for (const bool second : {false, true}) {
    const Columns added = columns(V_, size_, count);
    combine(-1, columns(V_, 0, size_), dot(columns(WV_, 0, size_), added), 1, V_.data(size_));
    apply_to_columns(problem_.W, V_, size_, count, WV_);
    const DenseMatrix G = symmetric_dot(added, columns(WV_, size_, count));
    const DenseMatrix Z = broadcast_matrix(
        *V_.map(), second ? orthonormalizer(G, 1e-4) : scaled_orthonormalizer(G, problem_.name));
    transform(V_, size_, Z);
    if (second) transform(WV_, size_, Z);
    count = Z.columns();
  }
  Vector<double> x(V_.map()), Tx(V_.map());
  for (; count > 0; --count, ++size_) {
    V_.get_column(size_, x);
    problem_.apply(x, Tx);
    copy_free(Tx, problem_.constrained, TV_.data(size_));
  }
}

// Rounding and inexact solves make the projection of T slightly unsymmetric. The residual is taken
// as the part of T x outside the basis, and what is left inside it measures the noise.
void BlockLanczos::rayleigh_ritz() {
  const IndexMap& map = *V_.map();
  const DenseMatrix G = dot(columns(WV_, 0, size_), columns(V_, 0, size_));
  const DenseMatrix H = dot(columns(WV_, 0, size_), columns(TV_, 0, size_));
  const DenseMatrix Z = orthonormalizer(0.5 * (G + transpose(G)), 0.1);
  if (Z.columns() < size_) throw SolverError(too_few_digits("the modes", 1, false).message);
  const Spectrum spectrum = symmetric_spectrum(0.5 * transpose(Z) * (H + transpose(H)) * Z);
  const std::vector<double> values = broadcast_from_root(map.communicator(), spectrum.values);
  const DenseMatrix vectors = broadcast_matrix(map, Z * spectrum.vectors);
  std::vector<Index> order(size_);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index k) { return problem_.rank(values[k]); });
  ritz_ = DenseMatrix(size_, size_);
  for (Index k = 0; k < size_; ++k) ritz_.put(0, k, vectors.part(0, order[k], size_, 1));

  const DenseMatrix best = ritz_.part(0, 0, size_, width_);
  const DenseMatrix inside = broadcast_matrix(map, solve(G, H * best));
  combine(1, columns(TV_, 0, size_), best, 0, residuals_.data());
  combine(-1, columns(V_, 0, size_), inside, 1, residuals_.data());
  apply_to_columns(problem_.W, residuals_, 0, width_, spare_);
  const DenseMatrix squares =
      broadcast_matrix(map, symmetric_dot(columns(residuals_), columns(spare_, 0, width_)));
  pairs_.clear();
  for (Index k = 0; k < width_; ++k) {
    const double value = values[order[k]];
    double noise = std::numeric_limits<double>::epsilon() * std::abs(value);
    for (Index i = 0; i < size_; ++i) noise = std::hypot(noise, inside(i, k) - value * best(i, k));
    pairs_.push_back({value, std::sqrt(std::abs(squares(k, k))), noise});
  }
}

}  // namespace cementite::detail

// The iteration is written as a Rayleigh-Ritz step on a basis that grows by the residuals, which
// spans the same block Krylov space as the three-term recurrence, and keeps its orthogonality.

#include "cementite/fem/solvers/eigenproblems/block_lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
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

void BlockLanczos::step(double rtol) {
  if (size_ + width_ > V_.columns()) keep_best(2 * width_);
  Index count = 0;
  for (Index j = 0; j < width_; ++j) {
    if (pairs_[j].residual <= rtol * std::abs(pairs_[j].value)) continue;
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

Vector<double> BlockLanczos::eigenvector(Index j) const {
  Vector<double> x = residuals_.column(j);
  combine(1, columns(V_, 0, size_), ritz_.part(0, j, size_, 1), 1 / pairs_[j].value, x.view().data);
  return x;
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

// The errors of inexact solves make the projection H of T slightly unsymmetric. The residuals are
// taken as the part of T x outside the basis, which those errors do not keep from vanishing.
void BlockLanczos::rayleigh_ritz() {
  const IndexMap& map = *V_.map();
  const DenseMatrix H = dot(columns(WV_, 0, size_), columns(TV_, 0, size_));
  const Spectrum spectrum = symmetric_spectrum(0.5 * (H + transpose(H)));
  const std::vector<double> values = broadcast_from_root(map.communicator(), spectrum.values);
  const DenseMatrix vectors = broadcast_matrix(map, spectrum.vectors);
  std::vector<Index> order(size_);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index k) { return problem_.rank(values[k]); });
  ritz_ = DenseMatrix(size_, size_);
  for (Index k = 0; k < size_; ++k) ritz_.put(0, k, vectors.part(0, order[k], size_, 1));

  const DenseMatrix best = ritz_.part(0, 0, size_, width_);
  combine(1, columns(TV_, 0, size_), best, 0, residuals_.data());
  combine(-1, columns(V_, 0, size_), H * best, 1, residuals_.data());
  apply_to_columns(problem_.W, residuals_, 0, width_, spare_);
  const DenseMatrix squares =
      broadcast_matrix(map, symmetric_dot(columns(residuals_), columns(spare_, 0, width_)));
  pairs_.clear();
  for (Index k = 0; k < width_; ++k) {
    pairs_.push_back({values[order[k]], std::sqrt(std::abs(squares(k, k)))});
  }
}

}  // namespace cementite::detail

// The method of snapshots: with the eigenpairs (sigma^2, v) of S^T M S, the modes are S v / sigma.

#include "cementite/fem/solvers/pod.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/columns.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"

namespace cementite {
namespace {

using detail::columns;
using detail::text;

// The Gram matrix squares the singular values, so the minor modes lose some orthogonality. Given
// the modes' own Gram matrix G, this returns the triangular Z of one Gram-Schmidt pass over them,
// which restores it and leaves the leading modes as they are.
DenseMatrix gram_schmidt_factor(const DenseMatrix& G) {
  DenseMatrix Z(G.rows(), G.rows());
  for (Index j = 0; j < G.rows(); ++j) {
    DenseMatrix z(G.rows(), 1);
    z(j) = 1;
    z = z - Z * transpose(G.part(j, 0, 1, G.rows()) * Z);
    Z.put(0, j, 1 / std::sqrt((transpose(z) * (G * z))(0)) * z);
  }
  return Z;
}

}  // namespace

void Pod::add(const Vector<double>& snapshot) {
  if (!std::isfinite(norm(snapshot))) {
    throw InputError(text("snapshot ", snapshots_.columns(), " holds NaN or infinity"));
  }
  snapshots_.push_back(snapshot);
}

// Adds the new snapshots' columns to the Gram matrix, in batches, so that M S is never stored
// whole.
void Pod::extend_gram() {
  constexpr Index batch = 64;
  referents_.require_alive("the decomposition");
  const GlobalIndex checksum = detail::checksum(*M_);
  if (std::exchange(checksum_, checksum) != checksum) gram_ = {};
  const Index count = snapshots_.columns();
  DenseMatrix gram(count, count);
  gram.put(0, 0, gram_);
  MultiVector weighted(snapshots_.map(), std::min(batch, count - gram_.rows()));
  Vector<double> x(snapshots_.map());
  Vector<double> y(snapshots_.map());
  for (Index first = gram_.rows(); first < count; first += batch) {
    const Index size = std::min(batch, count - first);
    for (Index j = 0; j < size; ++j) {
      snapshots_.get_column(first + j, x);
      M_->apply(x, y);
      weighted.set_column(j, y);
    }
    detail::dot_into(columns(snapshots_, 0, first + size), columns(weighted, 0, size), gram, first,
                     FillMode::upper);
  }
  detail::mirror_upper_triangle(gram);
  gram_ = std::move(gram);
}

PodBasis Pod::basis(const PodOptions& options) {
  if (!(options.rtol >= 0 && options.rtol < 1) || options.max_modes < 1) {
    throw InputError(
        text("a basis needs an rtol from 0 to below 1 and a max_modes of 1 or more, but has ",
             options.rtol, " and ", options.max_modes));
  }
  extend_gram();
  auto [squares, vectors] = detail::symmetric_spectrum(gram_);
  const Index count = gram_.rows();
  if (count > 0 && squares.front() < -1e-8 * std::abs(squares.back())) {
    throw SolverError("M is not positive definite on the snapshots; check its coefficients");
  }
  if (count == 0 || squares.back() <= 0)
    throw InputError("a basis needs a snapshot that is not zero");
  for (double& square : squares) square = std::max(square, 0.0);

  const double total = std::accumulate(squares.begin(), squares.end(), 0.0);
  const double noise = 64 * std::numeric_limits<double>::epsilon() * squares.back();
  Index kept = count;
  double missed = 0;
  for (const double square : squares) {
    if (kept <= options.max_modes && square > noise &&
        missed + square > options.rtol * options.rtol * total)
      break;
    missed += square;
    --kept;
  }
  std::vector<double> singular_values(squares.rbegin(), squares.rend());
  for (double& value : singular_values) value = std::sqrt(value);
  DenseMatrix weights(count, kept);
  for (Index j = 0; j < kept; ++j) {
    weights.put(0, j, 1 / singular_values[j] * vectors.part(0, count - 1 - j, count, 1));
  }
  const MultiVector modes = snapshots_ * detail::broadcast_matrix(*snapshots_.map(), weights);
  return {modes * detail::broadcast_matrix(*modes.map(), gram_schmidt_factor(project(modes, *M_))),
          singular_values, std::sqrt(missed / total)};
}

DenseMatrix project(const MultiVector& basis, const LinearOperator<double>& A) {
  return dot(basis, A * basis);
}

Vector<double> expand(const MultiVector& basis, const DenseMatrix& coefficients) {
  if (coefficients.columns() != 1) {
    throw InputError(text("a vector has one column of coefficients, not ", coefficients.columns()));
  }
  Vector<double> u(basis.map());
  detail::combine(1, columns(basis), coefficients, 0, u.values().data());
  return u;
}

}  // namespace cementite

// Gives LOBPCG the projection that removes gradients, and widens its search until it holds enough
// positive eigenvalues.

#include "cementite/fem/solvers/eigenproblems/positive_modes.hpp"

#include <algorithm>
#include <utility>

#include "cementite/fem/solvers/blocks/field_matrices.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"

namespace cementite::detail {
namespace {

std::function<void(Vector<double>&)> removal_of_gradients(const CsrMatrix<double>& M,
                                                          const std::vector<NullPotentials>& null,
                                                          double rtol) {
  FieldMatrices fields(M);
  std::vector<GradientProjection> projections;
  projections.reserve(null.size());
  for (const NullPotentials& one : null) {
    projections.emplace_back(fields.unknowns(one.field), fields.block(M, one.field, one.field),
                             &one);
  }
  // What is left of a gradient in a mode shows in its residual.
  const double tolerance = std::min(1e-8, 1e-4 * rtol);
  return [&M, projections, tolerance](Vector<double>& z) {
    Vector<double> y(z.map());
    for (const GradientProjection& projection : projections) {
      // The tolerance is relative to z, so a z that was mostly a gradient is projected again.
      double before = infinity;
      for (int pass = 0; pass < 4; ++pass) {
        M.apply(z, y);
        const double squared_norm = dot(z, y);
        if (!(squared_norm < 1e-4 * std::exchange(before, squared_norm))) break;
        axpby(-1, projection.gradient_for(y, tolerance * tolerance * squared_norm), 1, z);
      }
    }
  };
}

// How many of the leading eigenvalues are zero, to within their rounding and their convergence.
int count_zero_modes(const Pencil& pencil, const Modes& modes, double rtol) {
  const Vector<double> diagonal = pencil.K.diagonal();
  const double unconverged = 1e-4 * rtol * rtol * (modes.eigenvalues.back() - pencil.shift);
  int count = 0;
  for (; count < modes.vectors.columns(); ++count) {
    const Vector<double> x = modes.vectors.column(count);
    Vector<double> terms = x;
    multiply(diagonal, terms);
    const double noise = 100 * epsilon_of<double> * dot(x, terms);
    if (modes.eigenvalues[count] - pencil.shift > noise + unconverged) break;
  }
  return count;
}

}  // namespace

Modes positive_modes(Pencil pencil, const std::vector<NullPotentials>& null, int count,
                     const ModeOptions& options) {
  for (const NullPotentials& one : null) pencil.n_free -= one.count;
  if (!null.empty()) pencil.project = removal_of_gradients(pencil.M, null, options.rtol);
  int iterations = 0;
  for (int n_zeros = 0, spare = 0;;) {
    if (count + n_zeros > pencil.n_free) {
      throw InputError(text(count, " modes are asked for, but at most ",
                            std::max<GlobalIndex>(pencil.n_free - n_zeros, 0),
                            " eigenvalues are positive; ask for fewer, or refine the mesh"));
    }
    const auto wanted =
        static_cast<int>(std::min<GlobalIndex>(count + n_zeros + spare, pencil.n_free));
    Modes modes = lobpcg(pencil, {}, wanted, options);
    iterations += modes.iterations;
    n_zeros = count_zero_modes(pencil, modes, options.rtol);
    spare = n_zeros == wanted ? wanted : 0;
    if (n_zeros + count > wanted) continue;
    MultiVector vectors(pencil.K.map(), count);
    for (int j = 0; j < count; ++j) vectors.set_column(j, modes.vectors.column(n_zeros + j));
    const auto first = modes.eigenvalues.begin() + n_zeros;
    return {{first, first + count}, std::move(vectors), iterations, modes.residual};
  }
}

}  // namespace cementite::detail

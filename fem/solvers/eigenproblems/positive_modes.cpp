// Gives LOBPCG the projection that removes gradients, and widens its search until it holds enough
// positive eigenvalues.

#include "cementite/fem/solvers/eigenproblems/positive_modes.hpp"

#include <algorithm>
#include <utility>

#include "cementite/fem/dofs/field_dofs.hpp"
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
  const double unconverged = 1e-2 * rtol * rtol * modes.eigenvalues.back();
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

template <class Value>
Vector<double> in_edge_fields(const DofHandlerBase& dofs, const Value& value) {
  Vector<double> u(dofs.map());
  for (const FieldInfo& field : dofs.fields()) {
    if (field.family == Family::nedelec) interpolate(dofs, field.name, value, u);
  }
  return u;
}

// Removing the uniform fields moves the axis to the centre.
template <int Dim>
Vector<double> centred_rotation(const DofHandlerBase& dofs, const CsrMatrix<double>& M) {
  Vector<double> rotation = in_edge_fields(dofs, [](const Vec<Dim>& x) {
    if constexpr (Dim == 2) {
      return Vec<2>{-x[1], x[0]};
    } else {
      return Vec<3>{x[2] - x[1], x[0] - x[2], x[1] - x[0]};
    }
  });
  Vector<double> weighted(M.map());
  for (int d = 0; d < Dim; ++d) {
    Vec<Dim> direction{};
    direction[d] = 1;
    const Vector<double> uniform = in_edge_fields(dofs, direction);
    M.apply(uniform, weighted);
    axpby(-dot(rotation, weighted) / dot(uniform, weighted), uniform, 1, rotation);
  }
  return rotation;
}

}  // namespace

double quotient_of_rotation(const DofHandlerBase& dofs, const CsrMatrix<double>& K,
                            const CsrMatrix<double>& M) {
  const Vector<double> x =
      dofs.grid().dimension() == 2 ? centred_rotation<2>(dofs, M) : centred_rotation<3>(dofs, M);
  Vector<double> y(M.map());
  M.apply(x, y);
  const double mass = dot(x, y);
  K.apply(x, y);
  return dot(x, y) / mass;
}

Modes positive_modes(Pencil pencil, const std::vector<NullPotentials>& null, int count,
                     ModeOptions options) {
  options.rtol = std::min(options.rtol, 1e-3);  // or zero modes would pass for positive ones
  for (const NullPotentials& one : null) pencil.n_free -= one.count;
  if (!null.empty()) pencil.project = removal_of_gradients(pencil.M, null, options.rtol);
  pencil.drops_zeros = true;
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

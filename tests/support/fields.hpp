#pragma once

// Fields that are chosen at run time and hold known polynomials, and grids of every kind of cell.

#include <cmath>
#include <numeric>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/linalg/vector.hpp"
#include "support/test.hpp"

namespace cementite::test {

struct Dofs : DofHandlerBase {
  Dofs(const GridBase& grid, std::vector<FieldInfo> fields)
      : DofHandlerBase(grid, std::move(fields), DofOrder::local) {}
};

inline constexpr double polynomial_slopes[] = {0.7, -0.4, 0.3};

/// Of full degree, so that no element of a lower order holds it.
inline double polynomial(const double* x, int dim, int degree, int component) {
  return std::pow(std::inner_product(x, x + dim, polynomial_slopes, 0.5 + component), degree);
}

/// Each field holds the polynomial of its own order, or of `degree` if that is less.
template <class T = double>
Vector<T> sample_polynomials(const DofHandlerBase& dofs, int degree = 5) {
  const std::size_t dim = dofs.grid().dimension();
  const auto x = dofs.dof_coordinates();
  const auto cell_dofs = dofs.cell_dofs();
  std::vector<T> values(dofs.ndofs());
  for (std::size_t first = 0; first < cell_dofs.size(); first += dofs.ndofs_per_cell()) {
    for (const auto& field : dofs.fields()) {
      for (int k = 0; k < field.n_nodes * field.n_components; ++k) {
        const Index dof = cell_dofs[first + field.first_dof + k];
        if (dof < 0) continue;
        values[dof] =
            static_cast<T>(polynomial(&x[dof * dim], static_cast<int>(dim),
                                      std::min(field.order, degree), k % field.n_components));
      }
    }
  }
  return {dofs.map(), values};
}

inline std::vector<CellKind> all_cell_kinds() {
  std::vector<CellKind> kinds;
  for (int s = 0; s < 7; ++s) {
    for (int g = 0; g < 3; ++g) {
      const CellKind kind(static_cast<Shape>(s), static_cast<CellGeometry>(g));
      if (static_cast<int>(kind.geometry) == g) kinds.push_back(kind);
    }
  }
  return kinds;
}

/// One sheared reference cell in a space of `dim` dimensions, curved if `bend` is not 0.
inline GridBase one_cell(CellKind kind, int dim, double bend = 0) {
  MeshData mesh{{kind}};
  if (dim > reference_shape(kind.shape).dim) mesh.embedding_dimension = dim;
  for (const BasisNode& node : Basis::of(kind).nodes()) {
    const auto [r, s, t] = node.point;
    const double x[] = {r + 0.2 * s + bend * (s * s + r * r), 0.1 * r + s + 0.3 * t + bend * r * r,
                        0.2 * r - 0.1 * s + t + bend * r * s};
    mesh.coordinates.insert(mesh.coordinates.end(), x, x + dim);
    mesh.cells.push_back(static_cast<Index>(mesh.cells.size()));
  }
  return {context(), mesh};
}

/// Every interpolation that a shape has, as fields named "u".
inline std::vector<FieldInfo> all_fields(Shape shape, int n_components) {
  std::vector<FieldInfo> fields;
  for (int f = 0; f < 6; ++f) {
    const auto family = static_cast<Family>(f);
    const int lowest = family == Family::serendipity ? 2 : 1;
    for (int order = lowest; order <= Basis::max_order(shape, family); ++order) {
      fields.push_back({"u", family, order, n_components});
    }
  }
  return fields;
}

}  // namespace cementite::test

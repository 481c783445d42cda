#pragma once

// For users who launch a kernel of their own, in Kokkos or in raw CUDA.

#include "cementite/core/error.hpp"
#include "cementite/fem/assembly/assembler.hpp"

namespace cementite {

/// A whole Ke and fe for CellValues, zero at first, indexed by local dof numbers.
template <class Values>
using ElementMatrix = detail::PlainMatrix<typename Values::Scalar, Values::n_dofs>;
template <class Values>
using ElementVector = detail::PlainVector<typename Values::Scalar, Values::n_dofs>;

/// A dof handler's cells for a kernel: copy it in by value. It does not keep the handler alive.
template <class E>
class CellsView {
 public:
  using Values = detail::WholeCell<E, true>;

  explicit CellsView(const DofHandlerBase& dofs) : size_(dofs.grid().n_cells()) {
    const detail::Numbering& nodes = detail::numbering(dofs);
    for (const detail::CellBlock& block : nodes.blocks) {
      if (block.kind != CellKind(E::Cell::shape)) {
        throw InputError(detail::text("the grid has ", name(block.kind),
                                      " cells, but the view is of ", name(E::Cell::shape),
                                      " cells"));
      }
      if (detail::count_dofs(block.fields) != E::n_dofs || dofs.grid().dimension() != E::dim) {
        throw InputError("a view of cells needs every field on all of them, and no embedded cells");
      }
    }
    items_ = {nodes.cell_nodes.data(), nodes.cell_ids.data(), nullptr, nodes.first_dofs.data(),
              nodes.coordinates.data()};
    positions_ = nodes.cell_positions.data();
  }

  [[nodiscard]] CEMENTITE_INLINE Index size() const { return size_; }

  /// The CellValues of a cell, by its number in the grid.
  CEMENTITE_INLINE Values operator[](Index cell) const {
    CEMENTITE_CHECK_INDEX("a CellsView", cell, size_);
    const auto place = items_.place<E>(positions_[cell]);
    return items_.whole_cell<true>(place, detail::LoadedNodes<E>(items_, place));
  }

 private:
  detail::ItemsView items_;
  const Index* positions_ = nullptr;
  Index size_;
};

/// `cells_view<Hexahedron>(dh)`, for Lagrange fields of order 1 to 3 on a grid of that cell type:
/// straight lines, simplices, quadrilaterals or hexahedra.
template <class Cell, class T = double, class Dofs, class Rule = DefaultQuadrature>
CellsView<detail::ElementOf<Dofs, Cell, Rule, T>> cells_view(const Dofs& dofs, Rule = {}) {
  static_assert(detail::Elements<Dofs, Rule, T, detail::Domain::cells>::template compiles<Cell> &&
                    detail::LinearCell<Cell>,
                "there is no view of these cells or fields; use an Assembler");
  return CellsView<detail::ElementOf<Dofs, Cell, Rule, T>>(dofs);
}

/// The global number of one of a cell's local dofs.
template <int F = 0, class Values>
CEMENTITE_INLINE Index cell_dof(const Values& cell, int local) {
  using E = typename Values::Element;
  using Field = typename E::template Field<F>;
  constexpr int c = Field::n_components;
  const int k = local - Field::first_dof;
  if constexpr (F + 1 < E::n_fields) {
    if (k >= Field::n_nodes * c) return cell_dof<F + 1>(cell, local);
  }
  const auto& place = place_of(cell);
  return E::first_dof(place.first_dofs, place.nodes[Field::first_node + k / c]) + k % c;
}

/// Whether the Jacobian determinant was positive at all the points visited so far.
template <class Values>
CEMENTITE_INLINE bool is_valid(const Values& cell) {
  return !status_of(cell).inverted;
}

/// Plain additions are safe where no two cells at work share a node, as within one colour.
enum class Addition { plain, atomic };

/// Adds a cell's Ke and fe to a matrix and a vector of its dof handler, searching each row.
template <class Values, class T>
CEMENTITE_INLINE void add_cell(const Values& cell, const ElementMatrix<Values>& Ke,
                               const ElementVector<Values>& fe, const MatrixView<T>& K,
                               const VectorView<T>& f, Addition addition) {
  for (int i = 0; i < Values::n_dofs; ++i) {
    const Index row = cell_dof(cell, i);
    detail::add(&f[row], fe(i), addition == Addition::atomic);
    for (int j = 0; j < Values::n_dofs; ++j) {
      detail::add(K.values + K.pattern.find(row, cell_dof(cell, j)), Ke(i, j),
                  addition == Addition::atomic);
    }
  }
}

}  // namespace cementite

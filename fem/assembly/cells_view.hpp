#pragma once

// Cells, element matrices and their addition to K and f, for users who launch a kernel of their own
// in Kokkos or in raw CUDA.

#include "cementite/core/error.hpp"
#include "cementite/fem/assembly/assembler.hpp"

namespace cementite {

/// The Ke and fe of a cell of type `Values`. They start at zero and are indexed by local dof
/// numbers.
template <class Values>
using ElementMatrix = detail::WholeElementMatrix<typename Values::Scalar, Values::n_dofs>;
template <class Values>
using ElementVector = detail::WholeElementVector<typename Values::Scalar, Values::n_dofs>;

/// A view of a dof handler's cells, to pass by value into a kernel. The view does not keep the dof
/// handler alive.
template <class E>
class CellsView {
 public:
  using Values = detail::WholeCell<E, true>;

  /// Throws an InputError unless all cells are of E's type, have all fields, and have the dimension
  /// of the space.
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

  /// The number of cells.
  [[nodiscard]] CEMENTITE_INLINE Index size() const { return size_; }

  /// Returns the `cell` argument of an element routine, given the cell's number in the grid.
  CEMENTITE_INLINE Values operator[](Index cell) const {
    CEMENTITE_CHECK_INDEX("a CellsView", cell, size_);
    const auto context = items_.context<E>(positions_[cell]);
    return items_.whole_cell<true>(context, detail::LoadedNodes<E>(items_, context));
  }

 private:
  detail::ItemsView items_;
  const Index* positions_ = nullptr;
  Index size_;
};

/// Makes a view of a dof handler's cells, as in `cells_view<Hexahedron>(dh)`. The cells must be
/// straight lines, simplices, quadrilaterals or hexahedra, and the fields Lagrange of order 1 to 3.
/// Throws an InputError if the grid has other cells than `Cell`, or a cell lacks a field.
template <class Cell, class T = double, class Dofs, class Rule = DefaultQuadrature>
CellsView<detail::ElementOf<Dofs, Cell, Rule, T>> cells_view(const Dofs& dofs, Rule = {}) {
  static_assert(detail::Elements<Dofs, Rule, T, detail::Domain::cells>::template compiles<Cell> &&
                    detail::LinearCell<Cell>,
                "there is no view of these cells or fields; use an Assembler");
  return CellsView<detail::ElementOf<Dofs, Cell, Rule, T>>(dofs);
}

/// The global number of one of a cell's local dofs. F is for the recursion over the fields.
template <int F = 0, class Values>
CEMENTITE_INLINE Index cell_dof(const Values& cell, int local) {
  using E = typename Values::Element;
  using Field = typename E::template Field<F>;
  constexpr int c = Field::n_components;
  const int k = local - Field::first_dof;
  if constexpr (F + 1 < E::n_fields) {
    if (k >= Field::n_nodes * c) return cell_dof<F + 1>(cell, local);
  }
  return context_of(cell).first_dof(Field::first_node + k / c) + k % c;
}

/// Whether the cell's Jacobian determinant was positive at all the points visited so far.
template <class Values>
CEMENTITE_INLINE bool is_valid(const Values& cell) {
  return !status_of(cell).inverted;
}

/// How add_cell adds. Plain additions are safe if no two concurrent cells share a node, as within
/// one colour.
enum class Addition { plain, atomic };

/// Adds a cell's Ke and fe to a matrix and a vector of the cell's dof handler. Each entry is found
/// by a search of its row, and must be in the sparsity pattern.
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

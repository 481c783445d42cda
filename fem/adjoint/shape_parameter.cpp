// Copies coordinates between a grid and a field that has the grid's nodes.

#include "cementite/fem/adjoint/shape_parameter.hpp"

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/adaptivity/hanging.hpp"
#include "cementite/fem/grid/cell_diameters.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/post/cell_values.hpp"

namespace cementite {
namespace detail {
namespace {

// Copies the coordinates of each cell's nodes from the field's local dofs to the grid, or back.
// Cells that share a node write the same value.
void copy_coordinates(const DofHandlerBase& dofs, double* field, bool to_grid) {
  const GridView grid = dofs.grid().view();
  double* coordinates = dofs.grid().coordinates().data();
  const Numbering& nodes = numbering(dofs);
  const Index *cell_nodes = nodes.cell_nodes.data(), *positions = nodes.cell_positions.data();
  const int width = grid.nodes_per_cell, own_width = nodes.nodes_per_cell, dim = grid.dimension;
  for_each(
      dofs.context().space(), "Cementite::ShapeParameter::copy",
      GlobalIndex{dofs.grid().n_cells()} * width, KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex node = grid.cells[k];
        if (node == no_node) return;
        const GlobalIndex own =
            cell_nodes[GlobalIndex{positions[k / width]} * own_width + k % width];
        for (int d = 0; d < dim; ++d) {
          double &of_grid = coordinates[node * dim + d], &of_field = field[own * dim + d];
          (to_grid ? of_grid : of_field) = to_grid ? of_field : of_grid;
        }
      });
}

bool has_nodes_of_grid(const DofHandlerBase& dofs) {
  const FieldInfo& field = dofs.fields()[0];
  return std::ranges::all_of(numbering(dofs).blocks, [&](const CellBlock& block) {
    return block.fields[0].n_nodes > 0 &&
           &Basis::of(block.kind.shape, field.family, field.order) == &Basis::of(block.kind);
  });
}

class ShapeState final : public NodalState {
 public:
  explicit ShapeState(const DofHandlerBase& handler)
      : NodalState(handler, handler.grid().dimension()) {
    refuse_hanging_nodes(dofs.grid(), "have its shape as a parameter");
    if (dofs.grid().cell_dimension() != dofs.grid().dimension()) {
      throw InputError("the shape of an embedded surface or line cannot be a parameter");
    }
    if (!has_nodes_of_grid(dofs)) {
      throw InputError(
          text("the field '", dofs.fields()[0].name, "' has other nodes than the grid; ",
               "a shape needs the interpolation of the cells' geometry, on all cells"));
    }
  }

  void read(double* entries) const override {
    Vector<double> x(dofs.map());
    copy_coordinates(dofs, x.view().data, false);
    copy_numbers(dofs.context(), entries, x.values().data(), n_entries());
  }

  void write(const double* entries) override {
    Vector<double> x = as_vector(entries);
    x.update_ghosts();
    copy_coordinates(dofs, x.view().data, true);
    dofs.grid().state().note_moved_nodes(dofs.grid().kinds());
  }

  [[nodiscard]] Seed seed() const override {
    Seed result = NodalState::seed();
    result.subject = Variation::coordinates;
    return result;
  }

  [[nodiscard]] double step_scale() const override {
    return minimum(cell_diameters(dofs.grid())) / (4 * dofs.fields()[0].order);
  }
};

}  // namespace
}  // namespace detail

ShapeParameter::ShapeParameter(const DofHandlerBase& dofs)
    : state_(detail::make_subject<detail::ShapeState>(dofs)) {}

Vector<double> ShapeParameter::values() const {
  Vector<double> x(state_->dofs.map());
  state_->read(x.view().data);
  return x;
}

void ShapeParameter::set(const Vector<double>& coordinates) {
  detail::require_same_map(state_->dofs.map(), coordinates.map(), "the shape and its coordinates");
  if (!std::isfinite(norm(coordinates))) {
    throw InputError("the shape's coordinates hold NaN or infinity");
  }
  state_->write(coordinates.values().data());
}

}  // namespace cementite

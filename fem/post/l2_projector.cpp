// Assembles and solves the systems of an L2 projection. All components share one scalar mass
// matrix, and are solved for one after another by Jacobi-preconditioned CG.

#include "cementite/fem/post/l2_projector.hpp"

#include <cmath>
#include <functional>
#include <limits>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/grid/refinement/split_by_predicate.hpp"
#include "cementite/fem/post/detail/mass_rule.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::text;

struct OneField : DofHandlerBase {
  OneField(const GridBase& grid, const FieldInfo& field)
      : DofHandlerBase(grid, {field}, DofOrder::local) {}
};

struct Mass {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector&) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += qp.shape_value(i) * qp.shape_value(j) * qp.dV();
        }
      }
    }
  }
};

struct Load {
  detail::SampleTable table;
  int component;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix&, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double weighted = table.at(cell.id(), qp.index())[component] * qp.dV();
      for (auto i : cell.test_functions()) fe(i) += weighted * qp.shape_value(i);
    }
  }
};

// An assembler whose type, which depends on the grid's dimension, is erased.
struct Assembly {
  std::function<void(CsrMatrix<double>&)> mass;
  std::function<void(const Load&, Vector<double>&)> load;
};

template <int Dim>
Assembly make_assembly_in(const DofHandlerBase& dofs, const CustomQuadrature& rule) {
  const Assembler assembler(DofHandler<Grid<AnyCell<Dim>>, AnyInterpolation<1>>(dofs), rule);
  return {[assembler](CsrMatrix<double>& M) { assembler.assemble(Mass{}, M); },
          [assembler](const Load& load, Vector<double>& f) { assembler.assemble(load, f); }};
}

Assembly make_assembly(const DofHandlerBase& dofs, const CustomQuadrature& rule) {
  const int dim = dofs.grid().dimension();
  return dim == 1   ? make_assembly_in<1>(dofs, rule)
         : dim == 2 ? make_assembly_in<2>(dofs, rule)
                    : make_assembly_in<3>(dofs, rule);
}

// Copies a scalar field into one component of a field that has the same nodes in another numbering.
// Each node is matched through a cell that contains it.
struct SetComponent {
  const Index* first_entries;
  const Index* cell_positions;
  const Index* cell_nodes;
  const Index* first_dofs;
  int nodes_per_cell;
  int component;
  const double* from;
  double* to;

  KOKKOS_FUNCTION void operator()(GlobalIndex node) const {
    const Index entry = first_entries[node];
    const GlobalIndex row = GlobalIndex{cell_positions[entry / nodes_per_cell]} * nodes_per_cell;
    to[first_dofs[cell_nodes[row + entry % nodes_per_cell]] + component] = from[node];
  }
};

// Throws an InputError that names the first cell of the field with a value that is not finite, if
// there is such a cell.
void refuse_bad_values(const DofHandlerBase& dofs, const CustomQuadrature& rule,
                       const DeviceArray<double>& samples, detail::SampleTable table) {
  const GridBase& grid = dofs.grid();
  std::vector<double> values = detail::to_host(grid.context().space(), samples);
  table.values = values.data();
  const detail::Numbering& numbering = detail::numbering(dofs);
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
    const detail::CellBlock& block = numbering.blocks[numbering.block_of(cell)];
    if (block.fields[0].n_nodes == 0) continue;
    const auto n_points = static_cast<int>(rule.at(block.kind.shape).size());
    for (const double* x = table.at(cell, 0); x != table.at(cell, n_points); ++x) {
      if (std::isfinite(*x)) continue;
      throw InputError(text("cannot project: in ", grid.describe_cell(cell),
                            " a value is not finite, or its dof handler has no dofs; mend the "
                            "value, or give the projector a cell set without that cell"));
    }
  }
}

}  // namespace

struct L2Projector::State {
  OneField dofs;  // declared first, to keep Kokkos alive for the other members
  CustomQuadrature rule;
  Assembly assembly;
  CsrMatrix<double> mass;
  std::function<bool(Index, Index)> same_material;  // compares two cells; null without materials
  int coordinates_version = -1;

  // Caches from earlier projections: the assembler for the last rule of point data, and a dof
  // handler for each number of components.
  CustomQuadrature data_rule = {};
  Assembly data_assembly = {};
  std::map<int, OneField> by_components = {};

  [[nodiscard]] const FieldInfo& field() const { return dofs.fields()[0]; }

  void update_mass() {
    const GridBase grid = dofs.grid().unsplit();
    if (coordinates_version == grid.coordinates_version()) return;
    if (coordinates_version >= 0 && !(grid == dofs.grid())) {  // a split grid has its own nodes
      *this = *make_state(grid, field(), same_material);
      return;
    }
    assembly.mass(mass);
    coordinates_version = grid.coordinates_version();
  }

  const Assembly& assembly_for(const CustomQuadrature& points) {
    if (points == rule) return assembly;
    if (points != data_rule) {
      data_assembly = make_assembly(dofs, points);
      data_rule = points;
    }
    return data_assembly;
  }

  const OneField& dofs_for(int n_components) {
    if (n_components == 1) return dofs;
    FieldInfo wide = field();
    wide.n_components = n_components;
    return by_components.try_emplace(n_components, dofs.grid(), wide).first->second;
  }
};

std::shared_ptr<L2Projector::State> L2Projector::make_state(
    const GridBase& grid, const FieldInfo& field,
    const std::function<bool(Index, Index)>& same_material) {
  const OneField dofs(same_material ? detail::split_nodes(grid, same_material) : grid, field);
  const CustomQuadrature rule = detail::mass_rule(grid.kinds(), field.family, field.order);
  auto state = std::make_shared<State>(
      State{dofs, rule, make_assembly(dofs, rule), allocate_matrix(dofs), same_material});
  state->update_mass();
  return state;
}

const CustomQuadrature& L2Projector::quadrature() const { return state_->rule; }

L2Projector::Samples L2Projector::allocate_samples(const GridBase& grid,
                                                   const CustomQuadrature& rule,
                                                   int n_components) const {
  if (!(grid.unsplit() == state_->dofs.grid().unsplit())) {
    throw InputError("the values are on another grid than the projector; make one for their grid");
  }
  const FieldInfo& field = state_->field();
  for (const detail::CellBlock& block : detail::numbering(state_->dofs).blocks) {
    if (grid.n_global_cells() == 0 || block.fields[0].n_nodes == 0) continue;
    const Shape shape = block.kind.shape;
    if (!rule.contains(shape)) {
      throw InputError(text("the point data have no points in ", name(shape),
                            " cells; give the projector the cell set of their assembler"));
    }
    if (!detail::integrates_functions(rule.at(shape), shape, field.family, field.order)) {
      throw InputError(text("the point data's ", rule.at(shape).size(), " points in a ",
                            name(shape), " are too few to project onto order ", field.order,
                            "; choose a lower order, or give their assembler a higher rule"));
    }
  }
  int n_points = 0;
  for (const auto& entry : rule)
    n_points = std::max(n_points, static_cast<int>(entry.second.size()));
  // Samples that nothing fills stay NaN, which solve_components then reports.
  const auto values =
      detail::allocate_filled(grid.context().space(), "Cementite::L2Projector::samples",
                              GlobalIndex{grid.n_cells()} * n_points * n_components,
                              std::numeric_limits<double>::quiet_NaN());
  return {&rule, values, {values.data(), n_points, n_components}};
}

detail::Plans L2Projector::plans_for(const DofHandlerBase& dofs) const {
  const auto& set = state_->field().cell_set;
  return detail::make_plans(
      dofs,
      set ? detail::select_cells(dofs, dofs.grid().cell_set(*set)) : detail::select_all_cells(dofs),
      detail::rule_points(state_->rule));
}

Projected<double> L2Projector::solve_components(const Samples& samples) const {
  State& state = *state_;
  state.update_mass();
  const Assembly& assembly = state.assembly_for(*samples.rule);
  const OneField& wide = state.dofs_for(samples.table.n_components);
  const detail::Numbering& from = detail::numbering(state.dofs);
  const detail::Numbering& to = detail::numbering(wide);

  Projected<double> result{wide, allocate_vector(wide)};
  Vector<double> f = allocate_vector(state.dofs);
  for (int c = 0; c < samples.table.n_components; ++c) {
    assembly.load({samples.table, c}, f);
    if (!std::isfinite(sum(f))) {
      agree_on_errors(f.context().communicator(), [&] {
        refuse_bad_values(state.dofs, *samples.rule, samples.values, samples.table);
      });
      throw InputError(
          "cannot project: the values overflow; choose units that bring them nearer to 1");
    }
    const Vector<double> u =
        solve(state.mass, f,
              {.solver = Solver::cg, .rtol = 1e-12, .preconditioner = Preconditioning::jacobi});
    detail::for_each(u.context().space(), "Cementite::L2Projector::set_component", from.n_nodes,
                     SetComponent{from.first_entries.data(), to.cell_positions.data(),
                                  to.cell_nodes.data(), to.first_dofs.data(), to.nodes_per_cell, c,
                                  u.view().data, result.values.view().data});
    u.context().space().fence();  // the kernel must finish before u is freed
  }
  return result;
}

}  // namespace cementite

// The mass matrix of an L2 projection, and the steps from samples to a field. All components share
// one scalar mass matrix.

#include "cementite/fem/post/l2_projector.hpp"

#include <limits>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/post/detail/mass_rule.hpp"
#include "cementite/fem/post/detail/mass_solver.hpp"

namespace cementite {
namespace {

using detail::text;

struct OneField : DofHandlerBase {
  OneField(const GridBase& grid, const FieldInfo& field)
      : DofHandlerBase(grid, {field}, DofOrder::local) {}
};

struct Mass {
  static constexpr bool symmetric = true;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector&) const {
    for (const auto& qp : cell.quadrature_points()) {
      if constexpr (on_gpu) {
        for (auto i : cell.test_functions()) {
          const double weight = qp.shape_value(i) * qp.dV();
          for (auto j : cell.trial_functions()) Ke(i, j) += weight * qp.shape_value(j);
        }
      } else {
        // With the values side by side, a CPU vectorises the inner loop.
        double values[detail::max_nodes_per_field];
        int n = 0;
        for (auto j : cell.trial_functions()) values[n++] = qp.shape_value(j);
        for (auto i : cell.test_functions()) {
          const double weight = qp.shape_value(i) * qp.dV();
          n = 0;
          for (auto j : cell.trial_functions()) Ke(i, j) += weight * values[n++];
        }
      }
    }
  }
};

struct MultiplyByMeasure {
  detail::SampleTable table;
  detail::IdentityFunction integrand =
      {};  // for_each_item checks a user's function under this name

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, GlobalIndex) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (int c = 0; c < table.n_components; ++c) table.at(cell.id(), qp.index())[c] *= qp.dV();
    }
  }
};

template <int Dim>
using ScalarDofs = DofHandler<Grid<AnyCell<Dim>>, AnyInterpolation<1>>;

// Calls `action` with the handler under a type for the dimension of its grid.
template <class Action>
void with_typed_dofs(const DofHandlerBase& dofs, const Action& action) {
  if (dofs.grid().dimension() == 1) return action(ScalarDofs<1>(dofs));
  if (dofs.grid().dimension() == 2) return action(ScalarDofs<2>(dofs));
  action(ScalarDofs<3>(dofs));
}

}  // namespace

struct L2Projector::State {
  OneField dofs;  // declared first, to keep Kokkos alive for the other members
  CustomQuadrature rule;
  CsrMatrix<double> mass;
  std::optional<DeviceArray<Index>> groups;  // [cell]: its material
  int coordinates_version = -1;

  // The results of one width share a handler, so they can be added and assigned to each other.
  std::map<int, DofHandlerBase> by_components = {};

  [[nodiscard]] const FieldInfo& field() const { return dofs.fields()[0]; }

  void update_mass() {
    const GridBase grid = dofs.grid().unsplit();
    if (coordinates_version == grid.coordinates_version()) return;
    if (coordinates_version >= 0 && !(grid == dofs.grid())) {  // a split grid has its own nodes
      *this = *make_state(grid, field(), groups);
      return;
    }
    with_typed_dofs(dofs,
                    [&](const auto& typed) { Assembler(typed, rule).assemble(Mass{}, mass); });
    coordinates_version = grid.coordinates_version();
  }

  const DofHandlerBase& dofs_for(int n_components) {
    if (!by_components.contains(n_components)) {
      by_components.emplace(n_components,
                            detail::DofHandlerAccess::with_components(dofs, n_components));
    }
    return by_components.at(n_components);
  }
};

std::shared_ptr<L2Projector::State> L2Projector::make_state(
    const GridBase& grid, const FieldInfo& field, const std::optional<DeviceArray<Index>>& groups) {
  if (detail::is_piola(field)) {
    throw InputError(detail::text("an L2Projector projects onto a nodal interpolation, and not ",
                                  name(field.family), "; solve with the mass matrix instead"));
  }
  const OneField dofs(groups ? detail::split_nodes(grid, *groups) : grid, field);
  const CustomQuadrature rule = detail::mass_rule(grid.kinds(), field.family, field.order);
  auto state = std::make_shared<State>(
      State{dofs, rule, CsrMatrix<double>(detail::make_plain_pattern(dofs)), groups});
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
  state_->update_mass();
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
  // Samples that nothing fills stay NaN, which `moments` then reports.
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

void L2Projector::multiply_by_measure(const Samples& samples) const {
  const DofHandlerBase& dofs = state_->dofs;
  const detail::Plans plans =
      detail::make_plans(dofs, detail::select_all_cells(dofs), detail::rule_points(*samples.rule));
  with_typed_dofs(dofs, [&](const auto& typed) {
    detail::for_each_item<std::remove_cvref_t<decltype(typed)>, CustomQuadrature,
                          detail::Domain::cells>(plans, "Cementite::L2Projector::measure",
                                                 MultiplyByMeasure{samples.table});
  });
}

Projected<double> L2Projector::solve_components(const Samples& samples) const {
  const int width = samples.table.n_components;
  const DofHandlerBase& dofs = state_->dofs_for(width);
  Vector<double> f = detail::moments(dofs, *samples.rule, samples.table);
  return {dofs, detail::solve_mass(state_->mass, dofs, f)};
}

}  // namespace cementite

// Finds the dofs of a condition and records their values.

#include "cementite/fem/dofs/constraints.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"

namespace cementite {
namespace {

using detail::for_each;
using detail::text;

[[noreturn]] void refuse(const FieldInfo& field, const std::string& why) {
  throw InputError(text("the Dirichlet condition on '", field.name, "' ", why));
}

std::vector<int> checked_components(const FieldInfo& field, std::vector<int> components) {
  if (components.empty()) {
    components.resize(field.n_components);
    std::iota(components.begin(), components.end(), 0);
  }
  for (const int c : components) {
    if (c < 0 || c >= field.n_components) {
      refuse(field,
             text("names component ", c, ", but the field's are 0 to ", field.n_components - 1));
    }
    if (std::count(components.begin(), components.end(), c) > 1) {
      refuse(field, text("names component ", c, " twice; list it once"));
    }
  }
  return components;
}

void check_value(const FieldInfo& field, const detail::PrescribedValue& value, int n_components,
                 int dimension) {
  if (!value.for_all_components && value.size != n_components) {
    refuse(field, text("gives ", value.size, " values for ", n_components,
                       " components; give a number, or a Vec<", n_components, ">"));
  }
  if (value.function && value.dimension < dimension) {
    refuse(field, text("is a function of a Vec<", value.dimension, ">, but the grid has ",
                       dimension, " dimensions; take a Vec<", dimension, ">"));
  }
  for (const double constant : value.constant) {
    if (!std::isfinite(constant)) refuse(field, text("is ", constant, "; give a finite value"));
  }
}

// Sets `marks` to 1 at the field's nodes on some facets.
void mark_facets(const DofHandlerBase& dofs, const FieldInfo& field,
                 const std::vector<FacetIndex>& set, const DeviceArray<Index>& marks) {
  const ReferenceShape shape = reference_shape(dofs.grid().shape());
  const Basis& basis = Basis::of(dofs.grid().shape(), field.family, field.order);
  detail::Array<std::uint64_t, 6> on_facet{};  // a bit for each local node
  for (int f = 0; f < shape.n_facets; ++f) {
    for (int k = 0; k < basis.size(); ++k) {
      const bool on = basis.nodes()[k].lies_on(shape.facets[f]);
      if (on) on_facet[f] |= std::uint64_t{1} << k;
    }
  }
  const ExecutionSpace& space = dofs.context().space();
  const auto facets = detail::to_device(space, "Cementite::ConstraintHandler::facets", set);
  const detail::Numbering& numbering = detail::numbering(dofs);
  const Index* positions = numbering.cell_positions.data();
  const Index* cell_nodes = numbering.cell_nodes.data();
  const GlobalIndex stride = numbering.nodes_per_cell;
  const int first_node = field.first_node;
  const int n_nodes = field.n_nodes;
  for_each(
      space, "Cementite::ConstraintHandler::mark_facets", std::ssize(set),
      KOKKOS_LAMBDA(GlobalIndex i) {
        const Index* local = cell_nodes + positions[facets(i).cell] * stride + first_node;
        const std::uint64_t bits = on_facet[facets(i).facet];
        for (int k = 0; k < n_nodes; ++k) {
          if ((bits >> k & 1) != 0) Kokkos::atomic_exchange(&marks(local[k]), 1);
        }
      });
}

// Sets `marks` to 1 at the field's nodes on some of the grid's nodes. Only cells know which those
// are, so a grid node that no cell uses is passed over.
void mark_vertices(const DofHandlerBase& dofs, const FieldInfo& field,
                   const std::vector<Index>& set, const DeviceArray<Index>& marks) {
  const ExecutionSpace& space = dofs.context().space();
  const GridBase& grid = dofs.grid();
  const auto members = detail::to_device(space, "Cementite::ConstraintHandler::nodes", set);
  const auto in_set = detail::allocate_filled<std::uint8_t>(
      space, "Cementite::ConstraintHandler::in_set", grid.n_nodes());
  for_each(
      space, "Cementite::ConstraintHandler::mark_set", std::ssize(set),
      KOKKOS_LAMBDA(GlobalIndex i) { in_set(members(i)) = 1; });
  const detail::Numbering& numbering = detail::numbering(dofs);
  const Index* positions = numbering.cell_positions.data();
  const Index* cell_nodes = numbering.cell_nodes.data();
  const Index* vertices = grid.cells().data();
  const GlobalIndex stride = numbering.nodes_per_cell;
  const int first_node = field.first_node;
  const int n_vertices = reference_shape(grid.shape()).n_vertices;
  for_each(
      space, "Cementite::ConstraintHandler::mark_vertices", grid.n_cells(),
      KOKKOS_LAMBDA(GlobalIndex cell) {
        for (int v = 0; v < n_vertices; ++v) {
          if (in_set(vertices[cell * n_vertices + v]) == 0) continue;
          Kokkos::atomic_exchange(&marks(cell_nodes[positions[cell] * stride + first_node + v]), 1);
        }
      });
}

// The places of the ones among `marks`, whose last entry is 0. Overwrites them.
DeviceArray<Index> marked(const ExecutionSpace& space, const DeviceArray<Index>& marks) {
  const GlobalIndex count = detail::exclusive_scan(space, marks);
  auto list = detail::allocate<Index>(space, "Cementite::ConstraintHandler::list", count);
  for_each(
      space, "Cementite::ConstraintHandler::list", static_cast<GlobalIndex>(marks.size()) - 1,
      KOKKOS_LAMBDA(Index i) {
        if (marks(i + 1) != marks(i)) list(marks(i)) = i;
      });
  return list;
}

// The field's nodes on the named sets, each once.
DeviceArray<Index> find_nodes(const DofHandlerBase& dofs, const FieldInfo& field,
                              const std::vector<std::string>& sets) {
  const GridBase& grid = dofs.grid();
  if (sets.empty()) refuse(field, "names no set; " + grid.describe_sets());
  const ExecutionSpace& space = dofs.context().space();
  const auto marks = detail::allocate_filled<Index>(space, "Cementite::ConstraintHandler::marks",
                                                    detail::numbering(dofs).n_nodes + 1);
  for (const std::string& name : sets) {
    if (grid.facet_sets().contains(name)) {
      mark_facets(dofs, field, grid.facet_set(name), marks);
    } else if (grid.node_sets().contains(name)) {
      mark_vertices(dofs, field, grid.node_set(name), marks);
    } else {
      refuse(field,
             text("names '", name, "', which is no facet set or node set; ", grid.describe_sets()));
    }
  }
  return marked(space, marks);
}

// A function's values, [node][value].
DeviceArray<double> evaluate(const DofHandlerBase& dofs, const FieldInfo& field,
                             const detail::PrescribedValue& value,
                             const DeviceArray<Index>& nodes) {
  const ExecutionSpace& space = dofs.context().space();
  const auto count = static_cast<GlobalIndex>(nodes.size());
  const auto points =
      detail::allocate<Vec<3>>(space, "Cementite::ConstraintHandler::points", count);
  const double* coordinates = detail::numbering(dofs).coordinates.data();
  const int dim = dofs.grid().dimension();
  for_each(
      space, "Cementite::ConstraintHandler::points", count, KOKKOS_LAMBDA(GlobalIndex i) {
        for (int d = 0; d < 3; ++d) {
          points(i)[d] = d < dim ? coordinates[GlobalIndex{nodes(i)} * dim + d] : 0;
        }
      });
  std::vector<double> values(count * value.size);
  double* next = values.data();
  for (const Vec<3>& x : detail::to_host(space, points)) {
    value.function(x, next);
    for (int c = 0; c < value.size; ++c, ++next) {
      if (std::isfinite(*next)) continue;
      std::string place = text(x[0]);
      for (int d = 1; d < dim; ++d) place += text(", ", x[d]);
      refuse(field, text("is ", *next, " at (", place, "); give a finite value at every node"));
    }
  }
  return detail::to_device(space, "Cementite::ConstraintHandler::function_values", values);
}

}  // namespace

struct ConstraintHandler::State {
  DofHandlerBase dofs;  // first: it keeps Kokkos alive for the arrays
  DeviceArray<std::uint8_t> constrained;
  DeviceArray<double> values;
};

ConstraintHandler::ConstraintHandler(const DofHandlerBase& dofs)
    : state_(std::make_shared<State>(State{dofs, {}, {}})) {
  const ExecutionSpace& space = dofs.context().space();
  const Index size = dofs.map()->n_local();
  state_->constrained = detail::allocate_filled<std::uint8_t>(
      space, "Cementite::ConstraintHandler::constrained", size);
  state_->values =
      detail::allocate_filled<double>(space, "Cementite::ConstraintHandler::values", size);
}

void ConstraintHandler::add(const Dirichlet& condition) {
  const DofHandlerBase& dofs = state_->dofs;
  const FieldInfo& field = dofs.field(condition.field_);
  const detail::PrescribedValue& value = condition.value_;
  const std::vector<int> components = checked_components(field, condition.components_);
  const auto n_components = static_cast<int>(components.size());
  check_value(field, value, n_components, dofs.grid().dimension());

  const DeviceArray<Index> nodes = find_nodes(dofs, field, condition.sets_);
  const bool varies = value.constant.empty();
  const auto table = varies ? evaluate(dofs, field, value, nodes) : DeviceArray<double>();
  const Index* first_dofs = detail::numbering(dofs).first_dofs.data();
  std::uint8_t* constrained = state_->constrained.data();
  double* values = state_->values.data();
  const int stride = value.size;
  for (int k = 0; k < n_components; ++k) {
    const int component = components[k];
    const int column = value.for_all_components ? 0 : k;
    const double constant = varies ? 0 : value.constant[column];
    for_each(
        dofs.context().space(), "Cementite::ConstraintHandler::add",
        static_cast<GlobalIndex>(nodes.size()), KOKKOS_LAMBDA(GlobalIndex i) {
          const Index dof = first_dofs[nodes(i)] + component;
          constrained[dof] = 1;
          values[dof] = varies ? table(i * stride + column) : constant;
        });
  }
}

const DofHandlerBase& ConstraintHandler::dof_handler() const { return state_->dofs; }

GlobalIndex ConstraintHandler::n_constrained() const {
  const ConstraintView c = view();
  const auto count = detail::sums_over<1>(
      *state_->dofs.map(), "Cementite::ConstraintHandler::count",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += c.constrained[i]; });
  return static_cast<GlobalIndex>(count[0]);
}

std::vector<Index> ConstraintHandler::constrained_dofs() const {
  const auto flags = detail::to_host(state_->dofs.context().space(), state_->constrained);
  std::vector<Index> list;
  for (Index i = 0; i < state_->dofs.map()->n_owned(); ++i) {
    if (flags[i] != 0) list.push_back(i);
  }
  return list;
}

ConstraintView ConstraintHandler::view() const {
  return {state_->constrained.data(), state_->values.data()};
}

}  // namespace cementite

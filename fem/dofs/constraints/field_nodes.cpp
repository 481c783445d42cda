// Selects nodes on the device: a kernel over facets or cells marks them, and a scan lists the
// marked ones.

#include "cementite/fem/dofs/constraints/field_nodes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/hanging_facets.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Where a node of a field lies in the reference cell.
struct NodeLocation {
  int facets = 0;      // a bit for each facet that contains the node
  int grid_node = -1;  // the cell's grid node that coincides with it, if any

  // The bit of `grid_node` or, if there is none, a bit for each grid node on the smallest edge,
  // face or cell that contains the node.
  unsigned span = 0;
};

// Whether `inner` lies on the smallest edge, face or cell that holds `node`.
bool spans(const BasisNode& node, const BasisNode& inner) {
  for (std::size_t v = 0; v < node.weights.size(); ++v) {
    if (node.weights[v] == 0 && inner.weights[v] != 0) return false;
  }
  return true;
}

// Whether the field has nodes that coincide with no grid node, as a quadratic field on a linear
// mesh does.
bool has_nodes_between(const GridBase& grid, const FieldInfo& field) {
  return std::ranges::any_of(grid.kinds(), [&](CellKind kind) {
    if (field.order > Basis::max_order(kind.shape, field.family)) return false;
    const auto& grid_nodes = Basis::of(kind).nodes();
    return std::ranges::any_of(
        Basis::of(kind.shape, field.family, field.order).nodes(), [&](const BasisNode& node) {
          return std::ranges::none_of(grid_nodes, [&](const BasisNode& other) {
            return distance(other.point, node.point) < 1e-9;
          });
        });
  });
}

// Returns the locations of the nodes of field `number`, [block][the field's local node].
DeviceArray<NodeLocation> node_locations(const DofHandlerBase& dofs, int number) {
  const FieldInfo& field = dofs.fields()[number];
  std::vector<NodeLocation> locations;
  for (const CellBlock& block : numbering(dofs).blocks) {
    const std::size_t first = locations.size();
    locations.resize(first + field.n_nodes);
    const ReferenceShape shape = reference_shape(block.kind.shape);
    const std::vector<BasisNode>& grid_nodes = Basis::of(block.kind).nodes();
    for (int k = 0; k < block.fields[number].n_nodes; ++k) {
      const BasisNode& node = Basis::of(block.kind.shape, field.family, field.order).nodes()[k];
      NodeLocation& location = locations[first + k];
      for (int f = 0; f < shape.n_facets; ++f) {
        if (node.lies_on(shape.facets[f])) location.facets |= 1 << f;
      }
      for (int g = 0; g < std::ssize(grid_nodes); ++g) {
        if (distance(grid_nodes[g].point, node.point) < 1e-9) location.grid_node = g;
        if (spans(node, grid_nodes[g])) location.span |= 1U << g;
      }
      if (location.grid_node >= 0) location.span = 1U << location.grid_node;
    }
  }
  return to_device(dofs.context().space(), "Cementite::FieldNodes::locations", locations);
}

// Gives a kernel the nodes of one field, and their locations, by the grid's cell number.
struct FieldCells {
  FieldCells(const DofHandlerBase& dofs, const FieldInfo& field, const NodeLocation* node_locations)
      : positions(numbering(dofs).cell_positions.data()),
        first_nodes(numbering(dofs).cell_nodes.data() + field.first_node),
        blocks(numbering(dofs).blocks.size() > 1 ? numbering(dofs).cell_blocks.data() : nullptr),
        all_locations(node_locations),
        stride(numbering(dofs).nodes_per_cell),
        n_nodes(field.n_nodes) {}

  [[nodiscard]] KOKKOS_FUNCTION const Index* nodes(Index cell) const {
    return first_nodes + positions[cell] * stride;
  }
  [[nodiscard]] KOKKOS_FUNCTION const NodeLocation* locations(Index cell) const {
    return all_locations + (blocks != nullptr ? blocks[cell] * n_nodes : 0);
  }

  const Index* positions;
  const Index* first_nodes;
  const Index* blocks;
  const NodeLocation* all_locations;
  GlobalIndex stride;
  int n_nodes;
};

// Sets the marks of the nodes on a set of facets to `stamp`. A set holds an interior facet from one
// side only, so with `look_across` a cell that lacks the field is replaced by its neighbours.
void mark_facets(const ExecutionSpace& space, FieldCells cells, const std::vector<FacetIndex>& set,
                 bool look_across, TopologyView topology, FinerView finer,
                 const DeviceArray<Index>& marks, Index stamp) {
  const auto facets = to_device(space, "Cementite::FieldNodes::facets", set);
  for_each(
      space, "Cementite::FieldNodes::mark_facets", std::ssize(set), KOKKOS_LAMBDA(GlobalIndex i) {
        const auto mark = [&](Index cell, int facet) {
          for (int k = 0; k < cells.n_nodes && cell != no_cell; ++k) {
            if ((cells.locations(cell)[k].facets >> facet & 1) == 0) continue;
            Kokkos::atomic_exchange(&marks(cells.nodes(cell)[k]), stamp);
          }
        };
        const FacetIndex at = facets(i);
        if (!look_across || cells.nodes(at.cell)[0] != no_node) return mark(at.cell, at.facet);
        const FacetIndex beyond = topology.neighbor(at.cell, at.facet);
        mark(beyond.cell, beyond.facet);
        finer.for_each(at.cell, [&](const HangingEntity& pair) {
          if (pair.coarse_facet == at.facet) mark(pair.fine, pair.fine_facet);
        });
      });
}

// Sets the marks to `stamp` for the field's nodes at a set of grid nodes, and on the edges, faces
// and cells whose grid nodes are all in the set. With `boundary_only`, nodes of the second kind
// count only on boundary facets. Grid nodes that no cell uses are ignored.
void mark_grid_nodes(const GridBase& grid, FieldCells cells, const std::vector<Index>& set,
                     bool boundary_only, TopologyView topology, const DeviceArray<Index>& marks,
                     Index stamp) {
  const ExecutionSpace& space = grid.context().space();
  const auto members = to_device(space, "Cementite::FieldNodes::members", set);
  const auto in_set =
      allocate_filled<std::uint8_t>(space, "Cementite::FieldNodes::in_set", grid.n_nodes());
  for_each(
      space, "Cementite::FieldNodes::mark_set", std::ssize(set),
      KOKKOS_LAMBDA(GlobalIndex i) { in_set(members(i)) = 1; });
  const GridView mesh = grid.view();
  for_each(
      space, "Cementite::FieldNodes::mark_grid_nodes", grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        unsigned inside = 0;
        for (int n = 0; n < mesh.nodes_per_cell && mesh.nodes(cell)[n] != no_node; ++n) {
          if (in_set(mesh.nodes(cell)[n]) != 0) inside |= 1U << n;
        }
        for (int k = 0; k < cells.n_nodes && inside != 0; ++k) {
          const NodeLocation location = cells.locations(cell)[k];
          if (location.span == 0 || (location.span & ~inside) != 0) continue;
          bool reached = location.grid_node >= 0 || !boundary_only;
          for (int f = 0; location.facets >> f != 0 && !reached; ++f) {
            reached = (location.facets >> f & 1) != 0 && topology.neighbor(cell, f).cell == no_cell;
          }
          if (!reached) continue;
          Kokkos::atomic_exchange(&marks(cells.nodes(cell)[k]), stamp);
        }
      });
}

DeviceArray<Index> no_marks(const DofHandlerBase& dofs) {
  return allocate_filled<Index>(dofs.context().space(), "Cementite::FieldNodes::marks",
                                numbering(dofs).n_nodes + 1);
}

// Moves the marks of hanging nodes to their owned masters. The marks of ghost nodes come from
// their owners, because the outermost ghost cells see a boundary where there is none.
void pass_marks_to_masters(const DofHandlerBase& dofs, const DeviceArray<Index>& marks,
                           bool only_coincident) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::FieldNodes::mark_masters";
  const HangingView hanging = hanging_view(dofs);
  const Index n_nodes = numbering(dofs).n_owned_nodes;
  const auto passed = allocate_filled<std::uint8_t>(space, label, dofs.map()->n_local());
  for_each(
      space, label, n_nodes, KOKKOS_LAMBDA(Index node) {
        const Index n_masters = hanging.offsets[node + 1] - hanging.offsets[node];
        if (marks(node) == 0 || n_masters == 0 || (only_coincident && n_masters > 1)) return;
        passed(hanging.first_dofs[node]) = 1;
        marks(node) = 0;
      });
  dofs.map()->update_ghosts(passed);
  for_each(
      space, label, n_nodes, KOKKOS_LAMBDA(Index node) {
        hanging.for_each_dependent(node, [&](Index other, double) {
          if (passed(hanging.first_dofs[other]) != 0) marks(node) = 1;
        });
      });
}

// Lists the marked nodes that this part owns. Overwrites the marks.
DeviceArray<Index> owned_marked(const DofHandlerBase& dofs, const DeviceArray<Index>& marks) {
  const ExecutionSpace& space = dofs.context().space();
  const Index n = numbering(dofs).n_owned_nodes;
  fill(space, subarray(marks, n, n + 1), 0);
  return list_marked(space, subarray(marks, 0, n + 1));
}

// The largest number of cells that have one of the nodes.
Index most_cells_at(const DofHandlerBase& dofs, const DeviceArray<Index>& nodes) {
  const ExecutionSpace& space = dofs.context().space();
  const auto counts = no_marks(dofs);
  const auto cell_nodes = numbering(dofs).cell_nodes;
  for_each(
      space, "Cementite::FieldNodes::count_cells", static_cast<GlobalIndex>(cell_nodes.size()),
      KOKKOS_LAMBDA(GlobalIndex k) {
        if (cell_nodes(k) != no_node) Kokkos::atomic_add(&counts(cell_nodes(k)), 1);
      });
  return largest(space, take_rows(space, counts, 1, nodes));
}

}  // namespace

void require_dofs_fit_index(const IndexMap& map) {
  // The rest of the range of Index is reserved for the constants of multi-point constraints.
  constexpr GlobalIndex most = 2'000'000'000;
  if (map.communicator().size() == 1 || map.n_global() <= most) return;
  throw InputError(text("the problem has ", map.n_global(), " dofs, but lists of dofs, and affine ",
                        "and periodic constraints, reach ", most, "; use Dirichlet conditions"));
}

FieldNodes::FieldNodes(const DofHandlerBase& dofs, const std::string& field, const char* request)
    : dofs_(dofs),
      number_(static_cast<int>(&dofs.field(field) - dofs.fields().data())),
      request_(request) {}

void FieldNodes::refuse(const std::string& why) const {
  throw InputError(text(request_, " '", field().name, "' ", why));
}

void FieldNodes::require_nodal() const {
  if (!is_piola(field())) return;
  refuse(text("needs values at nodes, but the dofs of ", name(field().family),
              " are integrals over edges and faces"));
}

std::vector<int> FieldNodes::checked_components(std::vector<int> components) const {
  const int n = field().n_components;
  if (components.empty()) {
    components.resize(n);
    std::iota(components.begin(), components.end(), 0);
  }
  for (const int c : components) {
    if (c < 0 || c >= n) refuse(text("names component ", c, ", but the field's are 0 to ", n - 1));
    if (std::count(components.begin(), components.end(), c) > 1) {
      refuse(text("names component ", c, " twice; list it once"));
    }
  }
  return components;
}

void FieldNodes::check_value(const PrescribedValue& value, int n_components) const {
  if (is_piola(field())) {
    n_components = dofs_.grid().dimension();
    if (value.for_all_components && projects(value)) {
      refuse(text("is a number, but ", name(field().family), " is a vector field; give a Vec<",
                  n_components, ">, or 0"));
    }
  }
  check_size(value, n_components);
}

void FieldNodes::check_boundary_value(const PrescribedValue& value, int n_components,
                                      const DeviceArray<Index>& nodes) const {
  const bool is_flux = piola_of(field().family) == Piola::contravariant && value.for_all_components;
  if (!is_flux || !projects(value)) return check_value(value, n_components);
  check_size(value, 1);
  if (!on_any_rank(ranks(), most_cells_at(dofs_, nodes) > 1)) return;
  refuse(text("is a number, which stands for the outward normal component, but its sets have ",
              "facets between two cells; give a Vec<", dofs_.grid().dimension(), ">"));
}

bool FieldNodes::projects(const PrescribedValue& value) const {
  return is_piola(field()) &&
         (value.function || std::ranges::any_of(value.constant, [](double x) { return x != 0; }));
}

void FieldNodes::check_size(const PrescribedValue& value, int n_components) const {
  if (!value.for_all_components && value.size != n_components) {
    refuse(text("gives ", value.size, " values for ", n_components, " components; give ",
                is_piola(field()) ? "" : "a number, or ", "a Vec<", n_components, ">"));
  }
  if (const int dim = dofs_.grid().dimension(); value.function && value.dimension < dim) {
    refuse(text("is a function of a Vec<", value.dimension, ">, but the grid has ", dim,
                " dimensions; take a Vec<", dim, ">"));
  }
  for (const double constant : value.constant) {
    if (!std::isfinite(constant)) refuse(text("is ", constant, "; give a finite value"));
  }
}

DeviceArray<Index> FieldNodes::on_sets(const std::vector<std::string>& sets,
                                       Replace replace) const {
  const GridBase& grid = dofs_.grid();
  if (sets.empty()) refuse("names no set; " + grid.describe_sets());
  if (field().order == 0) {
    refuse(
        "needs nodes on facets, and a field of order 0 has none; impose the value weakly, "
        "through a facet integral");
  }
  const ExecutionSpace& space = dofs_.context().space();
  const auto locations = node_locations(dofs_, number_);
  const FieldCells cells(dofs_, field(), locations.data());
  const auto marks = no_marks(dofs_);
  std::optional<Topology> topology;
  const FinerNeighbors finer = field().cell_set ? finer_neighbors(grid) : FinerNeighbors{};
  Index stamp = 0;
  for (const std::string& name : sets) {
    const bool of_facets = grid.facet_sets().contains(name);
    if (!of_facets && !grid.node_sets().contains(name)) {
      refuse(text("names '", name, "', which is no facet set or node set; ", grid.describe_sets()));
    }
    const bool empty = of_facets ? grid.facet_set(name).empty() : grid.node_set(name).empty();
    if (!on_any_rank(ranks(), !empty)) {
      refuse(text("names '", name,
                  "', which is empty; if a predicate made it, give its comparisons a tolerance"));
    }
    ++stamp;
    if (of_facets) {
      if (field().cell_set && !topology) topology.emplace(grid);
      mark_facets(space, cells, grid.facet_set(name), topology.has_value(),
                  topology ? topology->view() : TopologyView(), finer.view(), marks, stamp);
    } else {
      NodeCover* cover = has_nodes_between(grid, field()) ? &grid.node_cover() : nullptr;
      const std::vector<Index>& set = grid.node_set(name);
      mark_grid_nodes(grid, cells, set,
                      cover != nullptr && cover->of_constrained_set(name).on_boundary,
                      cover != nullptr ? cover->topology().view() : TopologyView(), marks, stamp);
    }
    if (on_any_rank(ranks(), largest(space, marks) == stamp)) continue;
    refuse(text("names '", name, "', which reaches none of the field's dofs; ",
                field().cell_set
                    ? text("name a set that touches the cell set '", *field().cell_set, "'")
                    : "name a facet set, or nodes of cells at which the field has dofs"));
  }
  if (has_hanging_dofs(dofs_)) pass_marks_to_masters(dofs_, marks, replace == Replace::coincident);
  return owned_marked(dofs_, marks);
}

DeviceArray<Index> FieldNodes::in_cells(const std::vector<Index>* cells) const {
  const ExecutionSpace& space = dofs_.context().space();
  const char* label = "Cementite::FieldNodes::cells";
  const auto list = cells != nullptr ? to_device(space, label, *cells)
                                     : iota(space, label, dofs_.grid().n_cells());
  const FieldCells table(dofs_, field(), nullptr);
  const auto marks = no_marks(dofs_);
  for_each(
      space, "Cementite::FieldNodes::mark_cells", static_cast<GlobalIndex>(list.size()),
      KOKKOS_LAMBDA(GlobalIndex i) {
        const Index* nodes = table.nodes(list(i));
        for (int k = 0; k < table.n_nodes && nodes[k] != no_node; ++k) {
          Kokkos::atomic_exchange(&marks(nodes[k]), 1);
        }
      });
  return owned_marked(dofs_, marks);
}

std::vector<Index> FieldNodes::dofs_by_grid_node() const {
  require_nodal();
  require_dofs_fit_index(*dofs_.map());
  const ExecutionSpace& space = dofs_.context().space();
  const auto locations = node_locations(dofs_, number_);
  const FieldCells cells(dofs_, field(), locations.data());
  const GridView mesh = dofs_.grid().view();
  const Index* firsts = numbering(dofs_).first_dofs.data();
  const Index none = dofs_.map()->n_local();
  const auto lowest =
      allocate_filled<Index>(space, "Cementite::FieldNodes::dofs", dofs_.grid().n_nodes(), none);
  for_each(
      space, "Cementite::FieldNodes::dofs", dofs_.grid().n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int k = 0; k < cells.n_nodes; ++k) {
          const int local = cells.locations(cell)[k].grid_node;
          if (local < 0) continue;
          Kokkos::atomic_fetch_min(&lowest(mesh.nodes(cell)[local]), firsts[cells.nodes(cell)[k]]);
        }
      });
  std::vector<Index> result = to_host(space, lowest);
  for (Index& dof : result) dof = dof == none ? -1 : global_dof(*dofs_.map(), dof);
  return result;
}

std::vector<HostPoint> FieldNodes::points(const DeviceArray<Index>& nodes) const {
  const ExecutionSpace& space = dofs_.context().space();
  const int dim = dofs_.grid().dimension();
  const auto flat = to_host(space, take_rows(space, numbering(dofs_).coordinates, dim, nodes));
  std::vector<HostPoint> result(nodes.size());
  for (std::size_t i = 0; i < result.size(); ++i)
    std::copy_n(&flat[i * dim], dim, result[i].data());
  return result;
}

std::vector<Index> FieldNodes::first_dofs(const DeviceArray<Index>& nodes) const {
  const ExecutionSpace& space = dofs_.context().space();
  return to_host(space, take_rows(space, numbering(dofs_).first_dofs, 1, nodes));
}

std::vector<Index> FieldNodes::global_first_dofs(const DeviceArray<Index>& nodes) const {
  std::vector<Index> list = first_dofs(nodes);
  require_dofs_fit_index(*dofs_.map());
  for (Index& dof : list) dof = global_dof(*dofs_.map(), dof);
  return list;
}

std::vector<double> FieldNodes::evaluate(const PrescribedValue& value,
                                         const std::vector<HostPoint>& points, double time) const {
  std::vector<double> values;
  agree_on_errors(ranks(), [&] { values = evaluate_here(value, points, time); });
  return values;
}

// A dof has many points, so the nodes are taken in chunks.
std::vector<double> FieldNodes::project(const PrescribedValue& value,
                                        const DeviceArray<Index>& nodes) const {
  constexpr GlobalIndex chunk = 1 << 15;
  const MomentRules rules(dofs_, field());
  const auto size = static_cast<GlobalIndex>(nodes.size());
  std::vector<double> result;
  agree_on_errors(ranks(), [&] {
    for (GlobalIndex first = 0; first < size; first += chunk) {
      const Moments moments = rules.moments(subarray(nodes, first, min(first + chunk, size)));
      const auto dofs = moments.of(evaluate_here(value, moments.points, 0), value.size);
      result.insert(result.end(), dofs.begin(), dofs.end());
    }
  });
  return result;
}

std::vector<double> FieldNodes::evaluate_here(const PrescribedValue& value,
                                              const std::vector<HostPoint>& points,
                                              double time) const {
  std::vector<double> values(points.size() * value.size);
  double* next = values.data();
  for (const HostPoint& x : points) {
    std::copy(value.constant.begin(), value.constant.end(), next);
    if (value.function) value.function(x.data(), time, next);
    for (int c = 0; c < value.size; ++c, ++next) {
      if (std::isfinite(*next)) continue;
      refuse(text("is ", *next, " at ", describe_point(x, dofs_.grid().dimension()),
                  value.takes_time ? text(" at time ", time) : "",
                  "; give a finite value at every node"));
    }
  }
  return values;
}

template <class T>
void NodalValues::write(const DofHandlerBase& dofs, T* values, std::uint8_t* flags) const {
  const Index* list = nodes.data();
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const bool varies = projected || value.constant.empty();
  const double* rows = table.data();
  const int stride = projected ? 1 : value.size;
  for (int k = 0; k < std::ssize(components); ++k) {
    const int component = components[k];
    const int column = value.for_all_components ? 0 : k;
    const double constant = varies ? 0 : value.constant[column];
    for_each(
        dofs.context().space(), "Cementite::NodalValues::write",
        static_cast<GlobalIndex>(nodes.size()), KOKKOS_LAMBDA(GlobalIndex i) {
          const Index dof = first_dofs[list[i]] + component;
          if (flags != nullptr) flags[dof] = 1;
          values[dof] = static_cast<T>(varies ? rows[i * stride + column] : constant);
        });
  }
}

template void NodalValues::write(const DofHandlerBase&, float*, std::uint8_t*) const;
template void NodalValues::write(const DofHandlerBase&, double*, std::uint8_t*) const;

}  // namespace cementite::detail

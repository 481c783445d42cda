// Each part copies its own cells along the surfaces to the host, and sends their facets to part 0.

#include "cementite/fem/dofs/ties/gather_surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"
#include "cementite/fem/grid/overlap/tie_names.hpp"
#include "cementite/fem/grid/ties.hpp"

namespace cementite {
namespace detail {
namespace {

// Its trace names the nodes by their first dofs, in global numbers.
struct GatheredFacet {
  std::array<GlobalIndex, 2> place;  // the cell's global number, and the facet's number in it
  SurfaceFacet geometry = {};
  FacetTrace trace = {};
};

struct GatheredNode {
  Index first_dof;
  Triple x;
};

bool is_continuous(const FieldInfo& field) {
  return field.family == Family::lagrange || field.family == Family::serendipity ||
         field.family == Family::bubble_enriched_lagrange;
}

void check_tie(const FieldNodes& nodes, const Tie& tie) {
  const GridBase& grid = nodes.dofs().grid();
  const FieldInfo& field = nodes.field();
  if (!is_continuous(field) || field.order > 2) {
    nodes.refuse(text("needs a continuous nodal field of order 1 or 2, but this is ",
                      name(field.family), " of order ", field.order));
  }
  if (grid.dimension() == 1 || grid.cell_dimension() != grid.dimension()) {
    nodes.refuse("needs plane cells in 2D or solid cells in 3D");
  }
  if (tie.tolerance && !(*tie.tolerance >= 0 && std::isfinite(*tie.tolerance))) {
    nodes.refuse(text("has the tolerance ", *tie.tolerance, "; give a finite length, 0 or more"));
  }
  if (tie.axisymmetric && grid.dimension() != 2)
    nodes.refuse("is axisymmetric, but the grid is 3D");
  (void)nodes.on_sets({tie.secondary, tie.primary});  // refuses unknown and empty sets
}

// The facets of a facet set, or those that a node set covers, of this part's cells with the field.
std::vector<FacetIndex> facets_to_tie(const FieldNodes& nodes, const std::string& set) {
  const GridBase& grid = nodes.dofs().grid();
  std::vector<FacetIndex> facets = grid.facet_sets().contains(set)
                                       ? grid.facet_set(set)
                                       : grid.node_cover().of(grid.node_set(set)).facets;
  const Numbering& numbers = numbering(nodes.dofs());
  const auto field = &nodes.field() - nodes.dofs().fields().data();
  std::erase_if(facets, [&](const FacetIndex& at) {
    return at.cell >= grid.n_owned_cells() ||
           numbers.blocks[numbers.block_of(at.cell)].fields[field].n_nodes == 0;
  });
  return facets;
}

// The local numbers of the nodes that a kind of cell has on one facet.
struct FacetLayout {
  int n_vertices = 0;
  std::vector<int> of_grid, of_field;
};

std::vector<FacetLayout> facet_layouts(CellKind kind, const FieldInfo& field) {
  const ReferenceShape shape = reference_shape(kind.shape);
  std::vector<FacetLayout> layouts;
  layouts.reserve(shape.n_facets);
  for (const ShapeEntity& facet : std::span(shape.facets, shape.n_facets)) {
    layouts.push_back({facet.size, nodes_on_facet(Basis::of(kind), facet),
                       nodes_on_facet(Basis::of(kind.shape, field.family, field.order), facet)});
  }
  return layouts;
}

class SurfaceGatherer {
 public:
  SurfaceGatherer(const FieldNodes& nodes, TiedSurfaces& tied) : field_(nodes), tied_(tied) {}

  TieSurface surface(const std::string& set) {
    auto facets = gather_to_root(field_.ranks(), own_facets(facets_to_tie(field_, set)));
    std::ranges::sort(facets, {}, &GatheredFacet::place);
    TieSurface result;
    for (GatheredFacet& facet : facets) {
      FacetTrace& trace = facet.trace;
      for (int k = 0; k < trace.basis.n_nodes; ++k) trace.nodes[k] = number(trace.nodes[k]);
      for (int k = 0; k < trace.n_cell_vertices; ++k) {
        trace.cell_vertices[k] = number(trace.cell_vertices[k]);
      }
      facet.geometry.reach = tied_.tie.tolerance.value_or(facet.geometry.diameter() / 10) / 2;
      result.facets.push_back(facet.geometry);
      result.traces.push_back(trace);
    }
    return result;
  }

  std::vector<Index> node_set(const std::string& set) {
    auto list = gather_to_root(field_.ranks(), note(field_.on_sets({set})));
    for (Index& node : list) node = number(node);
    return list;
  }

  void finish() {
    tied_.positions.resize(tied_.first_dofs.size());
    for (const GatheredNode& node : gather_to_root(field_.ranks(), std::move(own_nodes_))) {
      tied_.positions[numbers_.at(node.first_dof)] = node.x;
    }
  }

 private:
  Index number(Index first_dof) {
    const auto [at, is_new] = numbers_.try_emplace(first_dof, std::ssize(tied_.first_dofs));
    if (is_new) tied_.first_dofs.push_back(first_dof);
    return at->second;
  }

  // Keeps the positions of some of the field's nodes, and returns their first dofs.
  std::vector<Index> note(const DeviceArray<Index>& nodes) {
    std::vector<Index> dofs = field_.global_first_dofs(nodes);
    const std::vector<HostPoint> points = field_.points(nodes);
    for (std::size_t k = 0; k < dofs.size(); ++k) own_nodes_.push_back({dofs[k], points[k]});
    return dofs;
  }

  std::vector<GatheredFacet> own_facets(const std::vector<FacetIndex>& set) {
    const GridBase& grid = field_.dofs().grid();
    const Numbering& numbers = numbering(field_.dofs());
    const ExecutionSpace& space = grid.context().space();
    const char* label = "Cementite::Tie::facets";
    std::vector<Index> list(set.size());
    std::ranges::transform(set, list.begin(), &FacetIndex::cell);
    const auto cells = to_device(space, label, list);
    const auto of_grid =
        to_host(space, take_rows(space, grid.cells(), grid.nodes_per_cell(), cells));
    const auto of_field =
        to_host(space, take_rows(space, numbers.cell_nodes, numbers.nodes_per_cell,
                                 take_rows(space, numbers.cell_positions, 1, cells)));
    ByKind<std::vector<FacetLayout>> layouts;
    std::vector<GatheredFacet> facets;
    std::vector<Index> grid_nodes, field_nodes;
    for (std::size_t k = 0; k < set.size(); ++k) {
      const CellKind kind = grid.kind(set[k].cell);
      if (layouts[kind].empty()) layouts[kind] = facet_layouts(kind, field_.field());
      const FacetLayout& layout = layouts[kind][set[k].facet];
      GatheredFacet facet{{grid.global_cell(set[k].cell), set[k].facet}};
      facet.geometry.basis = {layout.n_vertices, static_cast<int>(layout.of_grid.size())};
      facet.trace.basis = {layout.n_vertices, static_cast<int>(layout.of_field.size())};
      facet.trace.n_cell_vertices = n_nodes(kind.shape);
      facets.push_back(facet);
      for (const int n : layout.of_grid)
        grid_nodes.push_back(of_grid[k * grid.nodes_per_cell() + n]);
      const Index* row = &of_field[k * numbers.nodes_per_cell + field_.field().first_node];
      for (const int n : layout.of_field) field_nodes.push_back(row[n]);
      field_nodes.insert(field_nodes.end(), row, row + facet.trace.n_cell_vertices);
    }
    fill_in(facets, grid.coordinates_of(grid_nodes), note(to_device(space, label, field_nodes)));
    return facets;
  }

  void fill_in(std::vector<GatheredFacet>& facets, const std::vector<double>& coordinates,
               const std::vector<Index>& dofs) const {
    const int dim = field_.dofs().grid().dimension();
    auto x = coordinates.begin();
    auto dof = dofs.begin();
    for (GatheredFacet& facet : facets) {
      for (int n = 0; n < facet.geometry.basis.n_nodes; ++n, x += dim) {
        std::copy_n(x, dim, facet.geometry.x[n].begin());
      }
      for (int n = 0; n < facet.trace.basis.n_nodes; ++n) facet.trace.nodes[n] = *dof++;
      for (int n = 0; n < facet.trace.n_cell_vertices; ++n) facet.trace.cell_vertices[n] = *dof++;
    }
  }

  const FieldNodes& field_;
  TiedSurfaces& tied_;
  std::vector<GatheredNode> own_nodes_;
  std::unordered_map<Index, Index> numbers_;  // of the nodes, by their first dofs
};

// The masters of a hanging node lie on the same surface, so they could not depend on it in turn.
void refuse_hanging_nodes(const FieldNodes& nodes, const TiedSurfaces& tied,
                          const std::vector<Index>& hanging) {
  if (!on_any_rank(nodes.ranks(), !hanging.empty())) return;
  std::vector<Index> dofs;
  for (const FacetTrace& trace : tied.secondary.traces) {
    for (int k = 0; k < trace.basis.n_nodes; ++k) dofs.push_back(tied.first_dofs[trace.nodes[k]]);
  }
  const IndexMap& map = *nodes.dofs().map();
  const auto asked = joined(OwnerLookup({nodes.ranks(), map.n_owned()}, std::move(dofs)).asked());
  const auto hangs = [&](Index local) {
    return std::ranges::binary_search(hanging, global_dof(map, local));
  };
  if (!on_any_rank(nodes.ranks(), std::ranges::any_of(asked, hangs))) return;
  nodes.refuse(text("has hanging nodes between '", tied.tie.secondary, "' and '", tied.tie.primary,
                    "'; refine the cells along a tie alike"));
}

}  // namespace

TiedSurfaces gather_surfaces(const DofHandlerBase& dofs, const Tie& tie,
                             const std::vector<Index>& hanging) {
  const FieldNodes nodes(dofs, tie.field, "the tie of");
  check_tie(nodes, tie);
  TiedSurfaces tied{tie};
  tied.tie.components = nodes.checked_components(tie.components);
  SurfaceGatherer gatherer(nodes, tied);
  tied.secondary = gatherer.surface(tie.secondary);
  tied.primary = gatherer.surface(tie.primary);
  if (!dofs.grid().facet_sets().contains(tie.secondary)) {
    tied.set_nodes = gatherer.node_set(tie.secondary);
  }
  gatherer.finish();
  agree_on_errors(nodes.ranks(), [&] {
    if (nodes.ranks().rank() > 0 || tied.integrate()) return;
    nodes.refuse(text("ties nothing, since '", tie.secondary, "' faces no facet of '", tie.primary,
                      "' within ",
                      tie.tolerance ? text("the tolerance ", *tie.tolerance)
                                    : std::string("a tenth of the facets' size"),
                      "; check the sets, or give a wider tolerance"));
  });
  refuse_hanging_nodes(nodes, tied, hanging);
  return tied;
}

std::vector<Tie> ties_of_fields(const DofHandlerBase& dofs) {
  std::vector<Tie> all;
  // Discontinuous fields beside a continuous one, such as a pressure, need no tie.
  const bool any_continuous = std::ranges::any_of(dofs.fields(), is_continuous);
  for (const FieldInfo& field : dofs.fields()) {
    if (any_continuous && field.family == Family::discontinuous_lagrange) continue;
    const FieldNodes nodes(dofs, field.name, "the tie of");
    const auto lives_on_set = [&](const std::string& set) {
      return !field.cell_set || on_any_rank(nodes.ranks(), !facets_to_tie(nodes, set).empty());
    };
    for (const Tie& tie : grid_ties(dofs.grid(), field.name)) {
      if (lives_on_set(tie.secondary) && lives_on_set(tie.primary)) all.push_back(tie);
    }
  }
  return all;
}

void refuse_untied_dofs(const std::shared_ptr<const IndexMap>& map, const char* cure) {
  const auto dofs = DofHandlerAccess::handler_of(map);
  if (!dofs || !has_ties(dofs->grid())) return;
  throw InputError(text("the grid has ties between its bodies, which only a ConstraintHandler ",
                        "imposes, even one with no conditions; ", cure));
}

}  // namespace detail

std::vector<Tie> grid_ties(const GridBase& grid, const std::string& field) {
  const bool axisymmetric = std::ranges::any_of(grid.model().sections, [](const DeckSection& s) {
    return s.idealization == DeckSection::Idealization::axisymmetric;
  });
  std::vector<Tie> ties;
  for (const detail::TieNames& names : detail::find_tie_names(grid.facet_sets())) {
    ties.push_back({field, names.secondary, names.primary, names.tolerance, {}, axisymmetric});
  }
  return ties;
}

}  // namespace cementite

#include "command/sections.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <ranges>
#include <set>

namespace command {
namespace {

using namespace cementite;
using physics::Depth;
using physics::Plane;
using Idealization = DeckSection::Idealization;

bool same_letters(const std::string& a, const std::string& b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

template <class Names>
std::optional<std::string> find_in_any_case(const Names& names, const std::string& name) {
  if (std::ranges::count(names, name) > 0) return name;
  for (const std::string& other : names) {
    if (same_letters(other, name)) return other;
  }
  return std::nullopt;
}

/// Gives each cell the value of its section.
template <class T>
CellData<T> by_section(const GridBase& grid, const std::vector<T>& values) {
  const auto table = to_device(grid.context(), values);
  const CellData<Index> numbers = cell_sections(grid);
  const auto section = numbers.view();
  return map_cells(
      grid, KOKKOS_LAMBDA(Index cell) { return table[section[cell]]; });
}

bool all_within(const CellData<double>& data, const Range& range) {
  return minimum(data) > range.above && maximum(data) < range.below;
}

}  // namespace

Sections::Sections(const GridBase& grid, const CommonOptions& options)
    : grid_(grid),
      is_deck_(same_letters(std::filesystem::path(options.mesh.value_or("")).extension(), ".inp")) {
  std::vector<DeckSection> sections = grid.model().sections;
  if (sections.empty()) sections.emplace_back();
  bool has_depths = false;
  for (const DeckSection& section : sections) {
    const Idealization kind = options.idealization.value_or(section.idealization);
    if (kind == Idealization::ambiguous) {
      throw InputError(
          "the deck has CAX4P elements with no section, which meshio writes for any quadrilateral; "
          "say what the mesh stands for with --plane-strain, --plane-stress or --axisymmetric");
    }
    if (grid.dimension() == 3 && (options.idealization || kind == Idealization::axisymmetric)) {
      throw InputError(
          "--plane-stress, --plane-strain and --axisymmetric, and axisymmetric elements, are for a "
          "2D mesh in the x-y plane, but the mesh is 3D; leave them out");
    }
    const bool revolved = kind == Idealization::axisymmetric;
    axisymmetric_ = axisymmetric_ || revolved;
    const Depth depth = revolved ? Depth{.axisymmetric = true} : Depth{section.thickness};
    sections_.push_back(
        {depth, kind == Idealization::plane_stress ? Plane::stress : Plane::strain});
    has_depths = has_depths || revolved || depth.thickness != 1;
  }
  if (!has_depths) return;
  std::vector<Depth> depths;
  depths.reserve(sections_.size());
  for (const Section& section : sections_) depths.push_back(section.depth);
  depths_ = by_section(grid, depths);
  if (axisymmetric_) find_axis();
}

physics::Coefficient<Plane> Sections::planes() const {
  if (sections_.size() == 1) return sections_[0].plane;
  std::vector<Plane> planes;
  planes.reserve(sections_.size());
  for (const Section& section : sections_) planes.push_back(section.plane);
  return by_section(grid_, planes);
}

const Sections::Section& Sections::of_cell(Index cell) const {
  return sections_[sections_.size() == 1 ? 0 : grid_.cell_sections()[cell]];
}

void Sections::find_axis() {
  const Communicator& ranks = grid_.context().communicator();
  const MeshData mesh = grid_.to_host();
  const auto nodes = nodes_by_cell(mesh);
  std::vector<Index> cell_of(grid_.n_nodes(), -1);
  for (Index cell = 0; cell < grid_.n_cells(); ++cell) {
    if (!of_cell(cell).depth.axisymmetric) continue;
    for (const Index node : nodes[cell]) cell_of[node] = cell;
  }
  const auto radius = [&](Index node) {
    return mesh.coordinates[GlobalIndex{node} * grid_.dimension()];
  };
  double largest = 0;
  for (Index node = 0; node < grid_.n_nodes(); ++node) {
    if (cell_of[node] < 0) continue;
    revolved_.push_back(node);
    largest = std::max(largest, radius(node));
  }
  const double rounding = 1e-9 * ranks.max(largest);
  agree_on_errors(ranks, [&] {
    for (const Index node : revolved_) {
      if (radius(node) <= rounding) on_axis_.push_back(node);
      if (radius(node) >= -rounding) continue;
      throw InputError(text("the mesh is axisymmetric, so x is the radius and y the axis, but ",
                            grid_.describe_cell(cell_of[node]), " reaches x = ", radius(node),
                            "; keep the mesh to x >= 0"));
    }
  });
}

std::vector<FacetIndex> Sections::surface() const {
  std::vector<FacetIndex> facets = Topology(grid_).boundary_facets();
  const std::vector<FacetIndex> tied = tied_facets(grid_);
  std::erase_if(facets, [&](FacetIndex at) { return std::ranges::binary_search(tied, at); });
  if (on_axis_.empty()) return facets;
  const MeshData mesh = grid_.to_host();
  const auto nodes = nodes_by_cell(mesh);
  std::erase_if(facets, [&](FacetIndex at) {
    const ReferenceShape shape = reference_shape(mesh.kind(at.cell).shape);
    const ShapeEntity& facet = shape.facets[at.facet];
    const auto on_axis = [&](int n) {
      return std::ranges::binary_search(on_axis_, nodes[at.cell][n]);
    };
    const bool curved = shape.dim == 2 && mesh.kind(at.cell).geometry != CellGeometry::linear;
    return std::all_of(facet.vertices, facet.vertices + facet.size, on_axis) &&
           (!curved || on_axis(shape.n_vertices + at.facet));
  });
  return facets;
}

std::string Sections::describe() const {
  std::set<std::string> words;
  for (const auto& [depth, plane] : sections_) {
    if (depth.axisymmetric) words.insert("axisymmetric about y");
    if (plane == Plane::stress && grid_.dimension() == 2) words.insert("plane stress");
    if (depth.thickness != 1) words.insert("the deck's thickness");
  }
  std::string list;
  for (const std::string& word : words) list += ", " + word;
  return list;
}

std::string Sections::spelling(const std::string& set) const {
  if (!is_deck_ || grid_.facet_sets().contains(set) || grid_.node_sets().contains(set)) return set;
  const auto facets = find_in_any_case(std::views::keys(grid_.facet_sets()), set);
  const auto nodes = find_in_any_case(std::views::keys(grid_.node_sets()), set);
  if (facets && nodes && *facets != *nodes) {
    throw InputError(text("'", set, "' could be the facet set '", *facets, "' or the node set '",
                          *nodes, "'; spell it as one of them"));
  }
  return facets.value_or(nodes.value_or(set));
}

void Sections::apply_given(const CellValues& values, CellData<double>& data) const {
  for (const auto& [set, value] : values.given) {
    if (set) {
      data.set(is_deck_ ? find_in_any_case(grid_.cell_set_names(), *set).value_or(*set) : *set,
               value);
    } else {
      data.fill(value);
    }
  }
}

CellData<double> Sections::load(const CellValues& values) const {
  CellData<double> data(grid_, values.fallback);
  apply_given(values, data);
  return data;
}

CellData<double> Sections::material(const CellValues& values, Property property) const {
  const std::vector<DeckSection>& sections = grid_.model().sections;
  const bool for_all =
      std::ranges::any_of(values.given, [](const CellValue& one) { return !one.set; });
  const bool in_deck =
      property != nullptr && std::ranges::any_of(sections, [&](const DeckSection& section) {
        return (section.*property).value || !(section.*property).why_not.empty();
      });
  if (for_all || (values.given.empty() && !in_deck && !std::isnan(values.fallback)))
    return load(values);

  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  const auto of_deck = [&](Index cell) -> const DeckSection::Property& {
    return sections[grid_.cell_sections()[cell]].*property;
  };
  std::vector<double> in_sections(sections_.size(), missing);
  for (std::size_t k = 0; k < sections.size() && in_deck; ++k)
    in_sections[k] = (sections[k].*property).value.value_or(missing);
  CellData<double> data = by_section(grid_, in_sections);
  apply_given(values, data);
  if (all_within(data, values.range)) return data;
  const std::vector<double> by_cell = data.to_host();
  agree_on_errors(grid_.context().communicator(), [&] {
    for (Index cell = 0; cell < grid_.n_cells(); ++cell) {
      const double value = by_cell[cell];
      if (value > values.range.above && value < values.range.below) continue;
      refuse_missing(
          values, cell,
          !in_deck ? (values.given.empty() ? "it has no default" : "other cells have one")
          : std::isnan(value) ? of_deck(cell).why_not
                              : text("the deck gives ", value, ", but ", values.range.demand));
    }
  });
  return data;
}

void Sections::refuse_missing(const CellValues& values, Index cell, const std::string& why) const {
  std::string name;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (const auto& [set, cells] : grid_.cell_sets()) {
    if (cells.size() >= fewest || !std::ranges::binary_search(cells, cell)) continue;
    name = set;
    fewest = cells.size();
  }
  throw InputError(text("there is no ", values.option, " for ", grid_.describe_cell(cell),
                        name.empty() ? "" : ", in the set '" + name + "'", ": ", why, "; give ",
                        values.option, " SET=VALUE for each set, or first ", values.option,
                        " VALUE for all cells"));
}

}  // namespace command

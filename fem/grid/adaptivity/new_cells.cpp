// Each new cell names its nodes. The first of the old nodes and the new cells to have a name makes
// the node, so the numbers do not depend on the order of the threads.

#include "cementite/fem/grid/adaptivity/new_cells.hpp"

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/device_basis.hpp"
#include "cementite/fem/grid/refinement/subdivide.hpp"

namespace cementite::detail {
namespace {

/// The place of leaf number `leaf` of a tree, from the left.
KOKKOS_INLINE_FUNCTION int place_of_leaf(SplitTree tree, int leaf) {
  for (int place = 1;; ++place, --leaf) {
    while (is_split(tree, place)) place *= 2;
    if (leaf == 0) return place;
    while (place % 2 == 1) place /= 2;
  }
}

/// Lays out the new cells and their links.
void count_new_cells(const GridBase& grid, const CellChanges& changes, NewCells& made) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::adapt::count";
  const auto first_cells = allocate_filled<Index>(space, label, GlobalIndex{grid.n_cells()} + 1);
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        const ForestView& view = changes.families.view;
        if (changes.is_merged(cell)) {
          first_cells(cell) = changes.families.position(cell) == 0 ? 1 : 0;
        } else if (view.rules.bisects || changes.trees(cell) == 0) {
          first_cells(cell) = count_splits(changes.trees(cell)) + 1;
        } else {
          first_cells(cell) = view.kind(cell).children[0].size;
        }
      });
  const GlobalIndex size = exclusive_scan(space, first_cells);
  checked_index(size * made.mesh.nodes_per_cell() + grid.n_nodes(), "cell-node pairs");
  const auto origins = allocate<Index>(space, label, size);
  const auto offsets = allocate_filled<Index>(space, label, size + 1);
  const auto changed = allocate_filled<Index>(space, label, size + 1);
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        for (Index k = first_cells(cell); k < first_cells(cell + 1); ++k) {
          origins(k) = cell;
          offsets(k) = changes.is_merged(cell) ? changes.families.of_first(cell).size : 1;
          changed(k) = changes.trees(cell) != 0 ? 1 : 0;
        }
      });
  made.first_cells = first_cells;
  made.origins = origins;
  made.changed = list_marked(space, changed);
  made.offsets = offsets;
  made.links = allocate<CellLink>(space, label, exclusive_scan(space, offsets));
}

/// Gives a new cell its history, its links and its kind, and its nodes unless it is a descendant.
struct DescribeNewCell {
  CellChanges changes;
  DeviceArray<Index> first_cells, origins, offsets;
  DeviceArray<CellLink> links;
  DeviceArray<CellHistory> histories;
  DeviceArray<Index> cells;
  DeviceArray<std::uint8_t> kind_numbers;
  int width;
  DeviceArray<Index> too_fine;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const ForestView& view = changes.families.view;
    const Index old = origins(k);
    const int bits = view.rules.digit_bits;
    CellHistory history = view.forest.cells(old);
    int kind = view.grid.kind_number(old);
    Index* nodes = &cells(k * width);
    CellLink* link = &links(offsets(k));
    *link = {old, 0};
    if (changes.trees(old) == 0) {
      for (int n = 0; n < width; ++n)
        nodes[n] = n < view.grid.nodes_per_cell ? view.grid.nodes(old)[n] : Index{no_node};
    }
    if (changes.is_merged(old)) {
      const Siblings family = changes.families.of_first(old);
      changes.families.parent_nodes(old, family, nodes);
      for (int child = 0; child < family.size; ++child)
        link[child] = {changes.families.after(old, child), family.first + child};
      history.ascend(bits);
      history.marking = family.marking;
    } else if (changes.trees(old) != 0) {
      const auto number = static_cast<int>(k - first_cells(old));
      link->descent =
          view.rules.bisects ? bisect(old, number, history) : split(old, number, history, kind);
      if (history.level > view.rules.max_level) Kokkos::atomic_fetch_max(&too_fine(0), old);
    }
    histories(k) = history;
    if (kind_numbers.size() > 0) kind_numbers(k) = static_cast<std::uint8_t>(kind);
  }

  KOKKOS_FUNCTION Descent bisect(Index old, int leaf, CellHistory& history) const {
    const int place = place_of_leaf(changes.trees(old), leaf);
    const Descent descent = bisected(history.marking, place);
    for (int depth = 5; depth >= 0; --depth) {
      if (place >> (depth + 1) == 0) continue;
      history.descend(place >> depth & 1, 1);
      history.marking = history.marking.child(place >> depth & 1,
                                              changes.families.view.rules.descents.n_vertices);
    }
    return descent;
  }

  KOKKOS_FUNCTION Descent split(Index old, int child, CellHistory& history, int& kind) const {
    const ForestView& view = changes.families.view;
    const int variant = view.kind(old).children[1].size > 0 ? shortest_diagonal(view.grid, old) : 0;
    const int number = view.kind(old).children[variant].first + child;
    const int own_kind = view.rules.child_kinds(number);
    history.descend(own_kind != kind ? 18 + child : 8 * variant + child, view.rules.digit_bits);
    kind = own_kind;
    return static_cast<Descent>(number) + 1;
  }
};

/// The descendants of old cells, for kernels. An entry is `width` times a position in `changed`,
/// plus a local node.
struct Descendants {
  ForestView old;
  DeviceArray<Index> changed, offsets;
  DeviceArray<CellLink> links;
  DeviceArray<Index> cells;
  DeviceArray<std::uint8_t> kind_numbers;
  int width;

  Descendants(const ForestView& view, const NewCells& made)
      : old(view),
        changed(made.changed),
        offsets(made.offsets),
        links(made.links),
        cells(made.mesh.cells),
        kind_numbers(made.mesh.kind_numbers),
        width(made.mesh.nodes_per_cell()) {}

  [[nodiscard]] KOKKOS_FUNCTION CellLink link(Index k) const { return links(offsets(changed(k))); }
  [[nodiscard]] KOKKOS_FUNCTION const KindTable& kind(Index k) const {
    return old.rules.kinds(kind_numbers.size() > 0 ? kind_numbers(changed(k)) : 0);
  }
  [[nodiscard]] KOKKOS_FUNCTION Index& node(Index entry) const {
    return cells(changed(entry / width) * width + entry % width);
  }
};

/// Returns the old names, followed by one for each entry. Entries that have no name get their nodes
/// at once: they are padding, or the ancestor's own vertices.
DeviceArray<Name> name_entries(const GridBase& grid, const Descendants& fine) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::adapt::name_nodes";
  const Index n_old = grid.n_nodes();
  const Index n_entries = fine.changed.extent_int(0) * fine.width;
  auto names = allocate<Name>(space, label, n_old + n_entries);
  copy_array(space, subarray(names, 0, n_old), fine.old.forest.names);
  for_each(
      space, label, n_entries, KOKKOS_LAMBDA(Index entry) {
        const int n = entry % fine.width;
        const KindTable& kind = fine.kind(entry / fine.width);
        const CellLink link = fine.link(entry / fine.width);
        const Subcell place = fine.old.rules.descents(link.descent);
        Name name;
        if (n >= kind.n_nodes) {
          fine.node(entry) = no_node;
        } else if (n >= kind.n_vertices) {
          for (int v = 0; v < kind.n_vertices; ++v) {
            const auto weight = static_cast<unsigned>(kind.nodes[n] >> 8 * v & 0xFFU);
            if (weight != 0) name.add(fine.old.name_at(link.source, place.vertices[v]), weight);
          }
        } else if ((place.vertices[n] & (place.vertices[n] - 1)) != 0) {
          name = fine.old.name_at(link.source, place.vertices[n]);
        } else {
          int vertex = 0;
          while (place.vertices[n] >> 8 * vertex > 0xFFU) ++vertex;
          fine.node(entry) = fine.old.grid.nodes(link.source)[vertex];
        }
        names(n_old + entry) = name;
      });
  return names;
}

/// Gives all entries their nodes, and returns the entry that makes each new node.
DeviceArray<Index> number_new_nodes(const GridBase& grid, const Descendants& fine,
                                    const DeviceArray<Name>& names) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::adapt::number_nodes";
  const Index n_old = grid.n_nodes();
  const Index n_entries = names.extent_int(0) - n_old;
  const NameTable table(space, names);
  const auto firsts = allocate<Index>(space, label, n_entries);
  const auto numbers = allocate_filled<Index>(space, label, GlobalIndex{n_entries} + 1);
  for_each(
      space, label, n_entries, KOKKOS_LAMBDA(Index entry) {
        const Name name = names(n_old + entry);
        firsts(entry) = name.empty() ? -1 : table.find(name);
        if (firsts(entry) == n_old + entry) numbers(entry) = 1;
      });
  auto makers = list_marked(space, numbers);
  for_each(
      space, label, n_entries, KOKKOS_LAMBDA(Index entry) {
        const Index first = firsts(entry);
        if (first >= 0) fine.node(entry) = first < n_old ? first : n_old + numbers(first - n_old);
      });
  return makers;
}

/// Places a new node on its ancestor's geometry.
struct PlaceNewNode {
  Descendants fine;
  DeviceArray<Index> makers;
  const BasisView* geometry;
  double* coordinates;  ///< of the new nodes
  DeviceArray<Index> too_fine;

  [[nodiscard]] KOKKOS_FUNCTION Vec<3> reference_point(Index entry, const BasisView& basis) const {
    const KindTable& kind = fine.kind(entry / fine.width);
    const Subcell place = fine.old.rules.descents(fine.link(entry / fine.width).descent);
    Vec<3> point{};
    for (int v = 0; v < kind.n_vertices; ++v) {
      const auto weight = static_cast<double>(kind.nodes[entry % fine.width] >> 8 * v & 0xFFU);
      for (int w = 0; weight != 0 && w < basis.n_vertices; ++w)
        point += weight / Subcell::total_weight * place.weight(v, w) * basis.point(w);
    }
    return point;
  }

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const GridView& grid = fine.old.grid;
    const Index source = fine.link(makers(k) / fine.width).source;
    const BasisView& basis = geometry[grid.kind_number(source)];
    const Vec<3> point = reference_point(makers(k), basis);
    double terms[27];
    for (int m = 0; m < basis.n_monomials; ++m)
      terms[m] = evaluate(basis.monomials[m], point).value;
    // Offsets from one node are interpolated, so that a coordinate common to all stays exact.
    const double* origin = nullptr;
    Vec<3> offset{};
    double extent = 0, magnitude = 0;
    for (int n = 0; n < basis.size; ++n) {
      double value = 0;
      for (int m = 0; m < basis.n_monomials; ++m)
        value += basis.coefficients[n * basis.n_monomials + m] * terms[m];
      if (abs(value) < 1e-12) continue;
      const double* x = grid.coordinates + GlobalIndex{grid.nodes(source)[n]} * grid.dimension;
      if (origin == nullptr) origin = x;
      for (int d = 0; d < grid.dimension; ++d) {
        offset[d] += value * (x[d] - origin[d]);
        extent = max(extent, abs(x[d] - origin[d]));
        magnitude = max(magnitude, abs(x[d]));
      }
    }
    for (int d = 0; origin != nullptr && d < grid.dimension; ++d)
      coordinates[k * grid.dimension + d] = origin[d] + offset[d];
    if (extent < 1e-11 * magnitude) Kokkos::atomic_fetch_max(&too_fine(0), source);
  }
};

void make_new_nodes(const GridBase& grid, const ForestView& view, NewCells& made,
                    const DeviceArray<Index>& too_fine) {
  const auto& space = grid.context().space();
  const Descendants fine(view, made);
  const auto names = name_entries(grid, fine);
  const auto makers = number_new_nodes(grid, fine, names);
  const GlobalIndex n_old = grid.n_nodes(), n_new = makers.extent_int(0), dim = grid.dimension();

  const auto all_names = allocate<Name>(space, "Cementite::Forest", n_old + n_new);
  for_each(
      space, "Cementite::adapt::keep_names", n_old + n_new, KOKKOS_LAMBDA(Index node) {
        all_names(node) = names(node < n_old ? node : n_old + makers(node - n_old));
      });
  made.forest.names = all_names;

  const auto x = allocate<double>(space, "Cementite::Grid::coordinates", (n_old + n_new) * dim);
  copy_array(space, subarray(x, 0, n_old * dim), grid.coordinates());
  const DeviceBases geometry(grid);
  for_each(space, "Cementite::adapt::place_nodes", n_new,
           PlaceNewNode{fine, makers, geometry.views(), x.data() + n_old * dim, too_fine});
  space.fence();  // the bases are freed on return
  made.mesh.coordinates = x;
}

}  // namespace

NewCells make_new_cells(const GridBase& grid, const CellChanges& changes) {
  const auto& space = grid.context().space();
  NewCells made{{kinds_with_children(grid.kinds()), grid.dimension()}};
  count_new_cells(grid, changes, made);
  DeviceMesh& mesh = made.mesh;
  const auto size = static_cast<GlobalIndex>(made.origins.size());
  mesh.cells = allocate<Index>(space, "Cementite::Grid::cells", size * mesh.nodes_per_cell());
  mesh.kind_numbers = allocate<std::uint8_t>(space, "Cementite::Grid::kind_numbers",
                                             mesh.kinds.size() > 1 ? size : 0);
  made.forest.cells = allocate<CellHistory>(space, "Cementite::Forest", size);
  const auto too_fine = allocate_filled<Index>(space, "Cementite::adapt", 1, -1);
  for_each(space, "Cementite::adapt::describe_cells", size,
           DescribeNewCell{changes, made.first_cells, made.origins, made.offsets, made.links,
                           made.forest.cells, mesh.cells, mesh.kind_numbers, mesh.nodes_per_cell(),
                           too_fine});
  make_new_nodes(grid, changes.families.view, made, too_fine);
  if (const Index cell = read(space, too_fine, 0); cell >= 0) {
    throw InputError(text(grid.describe_cell(cell), " is too small to be refined, at level ",
                          read(space, changes.families.view.forest.cells, cell).level,
                          "; the solution is probably singular there, as under a point load or "
                          "where prescribed values jump"));
  }
  return made;
}

}  // namespace cementite::detail

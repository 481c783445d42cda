// Numbers the points of an output file, either shared between cells or separate for each cell.

#include "cementite/fem/io/vtu/vtk_mesh.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

struct VtkKind {
  int first_slot;
  int n_slots;
  int n_distinct;  // a pyramid written as a collapsed hexahedron repeats its apex
  int type;
};

struct VtkSlot {
  int number;  // the node of the layout's interpolation
  int node;    // the grid cell's node at the same place, or -1
  int place;   // among the cell's distinct points
  bool repeats;
};

// What the kernels know of each kind of cell.
struct VtkKinds {
  GridView grid;
  DeviceArray<VtkKind> kinds;
  DeviceArray<VtkSlot> slots;

  CEMENTITE_INLINE VtkKind of(Index cell) const { return kinds(grid.kind_number(cell)); }
};

VtkKinds tabulate_kinds(const VtkMesh& mesh) {
  std::vector<VtkKind> kinds;
  std::vector<VtkSlot> slots;
  for (const VtkCell& cell : mesh.cells) {
    const auto rows = vtk_interpolation(cell, Basis::of(mesh.grid.kinds()[kinds.size()]));
    VtkKind kind{static_cast<int>(slots.size()), static_cast<int>(rows.size()), 0, cell.type};
    for (int k = 0; k < kind.n_slots; ++k) {
      const auto first = std::ranges::find(cell.nodes, cell.nodes[k]) - cell.nodes.begin();
      slots.push_back({cell.nodes[k], rows[k].size() == 1 ? rows[k][0].node : -1,
                       first < k ? slots[kind.first_slot + first].place : kind.n_distinct++,
                       first < k});
    }
    kinds.push_back(kind);
  }
  const auto& space = mesh.grid.context().space();
  return {mesh.grid.view(), to_device(space, "Cementite::VtkMesh::kinds", kinds),
          to_device(space, "Cementite::VtkMesh::slots", slots)};
}

// Sets the types and the offsets, and returns the size of the connectivity.
GlobalIndex lay_out_vtk_cells(VtkMesh& mesh, const VtkKinds& kinds) {
  const auto& space = mesh.grid.context().space();
  const Index n = mesh.grid.n_owned_cells();
  const auto types = mesh.types = allocate<std::uint8_t>(space, "Cementite::VtkMesh::types", n);
  const auto offsets = mesh.offsets =
      allocate<GlobalIndex>(space, "Cementite::VtkMesh::offsets", n + 1);
  for_each(
      space, "Cementite::VtkMesh::lay_out", n + 1, KOKKOS_LAMBDA(Index cell) {
        offsets(cell) = cell < n ? kinds.of(cell).n_slots : 0;
        if (cell < n) types(cell) = static_cast<std::uint8_t>(kinds.of(cell).type);
      });
  return exclusive_scan(space, offsets);
}

DeviceArray<PointOrigin> allocate_origins(const ExecutionSpace& space, GlobalIndex n_points) {
  constexpr Index most = std::numeric_limits<Index>::max();
  if (n_points >= most) {
    throw InputError(text("the output file would have ", n_points, " points, and holds at most ",
                          most - 1, "; write fields of a lower order"));
  }
  return allocate<PointOrigin>(space, "Cementite::VtkMesh::origins", n_points);
}

void separate_points(VtkMesh& mesh, const VtkKinds& kinds) {
  const auto& space = mesh.grid.context().space();
  const Index n = mesh.grid.n_owned_cells();
  const auto firsts = allocate<Index>(space, "Cementite::VtkMesh::firsts", n);
  for_each(
      space, "Cementite::VtkMesh::count_points", n,
      KOKKOS_LAMBDA(Index cell) { firsts(cell) = kinds.of(cell).n_distinct; });
  const auto origins = mesh.origins = allocate_origins(space, exclusive_scan(space, firsts));
  const auto connectivity = mesh.connectivity;
  const auto offsets = mesh.offsets;
  for_each(
      space, "Cementite::VtkMesh::separate_points", n, KOKKOS_LAMBDA(Index cell) {
        const VtkKind kind = kinds.of(cell);
        for (int k = 0; k < kind.n_slots; ++k) {
          const VtkSlot slot = kinds.slots(kind.first_slot + k);
          const Index point = firsts(cell) + slot.place;
          connectivity(offsets(cell) + k) = point;
          if (!slot.repeats) origins(point) = {cell, kind.first_slot + k};
        }
      });
}

// A slot of a cell as one number, which grows along the connectivity and exceeds any grid node.
using Visit = unsigned long long;

CEMENTITE_INLINE Visit visit_of(Index cell, int slot) {
  return (static_cast<Visit>(cell) + 1) << 32 | static_cast<Visit>(slot);
}

CEMENTITE_INLINE PointOrigin origin_of(Visit visit) {
  return {static_cast<Index>((visit >> 32) - 1), static_cast<int>(visit & 0xffffffffU)};
}

// The grid's nodes come first, in the grid's order, each as the last cell around it has it. The
// other points follow in the order of their first visits. So each number goes to the least of its
// claims, which are grid nodes and visits, and the order of the threads has no effect.
void share_points(VtkMesh& mesh, const VtkKinds& kinds, const NodesByCell& numbers) {
  const auto& space = mesh.grid.context().space();
  const Index n_cells = mesh.grid.n_owned_cells();
  const GlobalIndex n_nodes = mesh.grid.n_nodes();
  const auto connectivity = mesh.connectivity;  // holds the numbers until the last kernel
  const auto offsets = mesh.offsets;
  const auto claims =
      allocate_filled<Visit>(space, "Cementite::VtkMesh::claims", numbers.n_nodes, ~Visit{0});
  const auto last_visits = allocate_filled<Visit>(space, "Cementite::VtkMesh::visits", n_nodes);
  for_each(
      space, "Cementite::VtkMesh::visit", n_cells, KOKKOS_LAMBDA(Index cell) {
        const VtkKind kind = kinds.of(cell);
        const Index* own = numbers[cell];
        for (int k = 0; k < kind.n_slots; ++k) {
          const VtkSlot slot = kinds.slots(kind.first_slot + k);
          const Visit visit = visit_of(cell, kind.first_slot + k);
          connectivity(offsets(cell) + k) = own[slot.number];
          Kokkos::atomic_fetch_min(&claims(own[slot.number]), visit);
          if (slot.node < 0) continue;
          Kokkos::atomic_fetch_max(&last_visits(kinds.grid.nodes(cell)[slot.node]), visit);
        }
      });
  const auto node_numbers = allocate<Index>(space, "Cementite::VtkMesh::node_numbers", n_nodes);
  for_each(
      space, "Cementite::VtkMesh::claim", n_nodes, KOKKOS_LAMBDA(Index node) {
        node_numbers(node) = -1;
        if (last_visits(node) == 0) return;
        const PointOrigin at = origin_of(last_visits(node));
        node_numbers(node) = numbers[at.cell][kinds.slots(at.slot).number];
        Kokkos::atomic_fetch_min(&claims(node_numbers(node)), static_cast<Visit>(node));
      });

  // The items are the nodes and then the cells, and each makes the points that it has won.
  const GlobalIndex n_items = n_nodes + n_cells;
  const auto firsts = allocate_filled<Index>(space, "Cementite::VtkMesh::firsts", n_items + 1);
  for_each(
      space, "Cementite::VtkMesh::count_points", n_items, KOKKOS_LAMBDA(GlobalIndex item) {
        if (item < n_nodes) {
          const Index number = node_numbers(item);
          firsts(item) = number >= 0 && claims(number) == static_cast<Visit>(item) ? 1 : 0;
          return;
        }
        const auto cell = static_cast<Index>(item - n_nodes);
        const VtkKind kind = kinds.of(cell);
        Index count = 0;
        for (int k = 0; k < kind.n_slots; ++k) {
          if (claims(connectivity(offsets(cell) + k)) == visit_of(cell, kind.first_slot + k))
            ++count;
        }
        firsts(item) = count;
      });
  const auto origins = mesh.origins = allocate_origins(space, exclusive_scan(space, firsts));
  const auto points = allocate<Index>(space, "Cementite::VtkMesh::points", numbers.n_nodes);
  for_each(
      space, "Cementite::VtkMesh::number_points", n_items, KOKKOS_LAMBDA(GlobalIndex item) {
        Index point = firsts(item);
        if (point == firsts(item + 1)) return;
        if (item < n_nodes) {
          origins(point) = origin_of(last_visits(item));
          points(node_numbers(item)) = point;
          return;
        }
        const auto cell = static_cast<Index>(item - n_nodes);
        const VtkKind kind = kinds.of(cell);
        for (int k = 0; k < kind.n_slots; ++k) {
          const Index number = connectivity(offsets(cell) + k);
          if (claims(number) != visit_of(cell, kind.first_slot + k)) continue;
          origins(point) = {cell, kind.first_slot + k};
          points(number) = point++;
        }
      });
  for_each(
      space, "Cementite::VtkMesh::connect", static_cast<GlobalIndex>(connectivity.size()),
      KOKKOS_LAMBDA(GlobalIndex entry) { connectivity(entry) = points(connectivity(entry)); });
}

DeviceArray<Index> find_point_ids(const VtkMesh& mesh, const VtkKinds& kinds) {
  const auto& space = mesh.grid.context().space();
  const auto origins = mesh.origins;
  const auto n = static_cast<Index>(origins.size());
  const Index n_nodes = mesh.grid.n_nodes();
  const auto ids = allocate<Index>(space, "Cementite::VtkMesh::point_ids", n);
  const auto others = allocate<Index>(space, "Cementite::VtkMesh::others", n);
  const auto uses = allocate_filled<Index>(space, "Cementite::VtkMesh::uses", n_nodes);
  for_each(
      space, "Cementite::VtkMesh::find_nodes", n, KOKKOS_LAMBDA(Index point) {
        const int node = kinds.slots(origins(point).slot).node;
        ids(point) = node < 0 ? -1 : kinds.grid.nodes(origins(point).cell)[node];
        others(point) = node < 0 ? 1 : 0;
        if (node >= 0) Kokkos::atomic_add(&uses(ids(point)), 1);
      });
  if (largest(space, uses) <= 1) return {};
  exclusive_scan(space, others);
  for_each(
      space, "Cementite::VtkMesh::number_others", n, KOKKOS_LAMBDA(Index point) {
        if (ids(point) < 0) ids(point) = n_nodes + others(point);
      });
  return ids;
}

}  // namespace

NodesByCell::NodesByCell(const GridBase& grid)
    : table(grid.cells().data()), stride(grid.nodes_per_cell()), n_nodes(grid.n_nodes()) {}

NodesByCell::NodesByCell(const DofHandlerBase& dofs, const FieldInfo& field)
    : table(numbering(dofs).cell_nodes.data()),
      positions(numbering(dofs).cell_positions.data()),
      stride(numbering(dofs).nodes_per_cell),
      first(field.first_node),
      n_nodes(numbering(dofs).n_nodes) {}

bool VtkMesh::needs_numbers(const VtkLayout& layout, const std::vector<CellKind>& kinds) {
  return layout.shared && std::any_of(kinds.begin(), kinds.end(), [&](CellKind kind) {
           return vtk_cell(kind.shape, layout).basis->size() != n_nodes(kind);
         });
}

VtkMesh::VtkMesh(const GridBase& source, const VtkLayout& layout,
                 const std::optional<NodesByCell>& numbers)
    : grid(source) {
  for (const CellKind kind : grid.kinds()) cells.push_back(vtk_cell(kind.shape, layout));
  const VtkKinds kinds = tabulate_kinds(*this);
  connectivity = allocate<Index>(grid.context().space(), "Cementite::VtkMesh::connectivity",
                                 lay_out_vtk_cells(*this, kinds));
  if (layout.shared) {
    share_points(*this, kinds, numbers.value_or(NodesByCell(grid)));
  } else {
    separate_points(*this, kinds);
  }
  if (!layout.shared || numbers) point_ids = find_point_ids(*this, kinds);
}

const SlotWeights& VtkMesh::weights(const std::vector<const Basis*>& bases) {
  if (const auto known = weights_.find(bases); known != weights_.end()) return known->second;
  std::vector<int> ends = {0};
  std::vector<WeightedNode> terms;
  for (std::size_t kind = 0; kind < cells.size(); ++kind) {
    if (bases[kind] == nullptr) {
      ends.insert(ends.end(), cells[kind].nodes.size(), static_cast<int>(terms.size()));
      continue;
    }
    for (const auto& row : vtk_interpolation(cells[kind], *bases[kind])) {
      terms.insert(terms.end(), row.begin(), row.end());
      ends.push_back(static_cast<int>(terms.size()));
    }
  }
  const auto& space = grid.context().space();
  return weights_[bases] = {to_device(space, "Cementite::VtkMesh::weight_offsets", ends),
                            to_device(space, "Cementite::VtkMesh::weights", terms)};
}

}  // namespace cementite::detail

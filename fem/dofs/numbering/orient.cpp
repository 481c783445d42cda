// Each cell searches the cells around one vertex of each edge and face for the lowest that has it.

#include "cementite/fem/dofs/numbering/orient.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/divisor.hpp"

namespace cementite::detail {
namespace {

struct OrientCell {
  GridView grid;
  Divisor width;
  const ReferenceShape* shapes;  // [kind]
  const GlobalIndex* ids;        // [cell]; null on one part
  const Index* offsets;
  const Index* incident;
  bool edges, faces;
  Orientations* result;

  // Writes where the lowest cell that has the entity lists each of its vertices.
  KOKKOS_FUNCTION void find_places(Index cell, const ShapeEntity& entity, int (&places)[4]) const {
    const Index* own = grid.nodes(cell);
    const Index anchor = own[entity.vertices[0]];
    GlobalIndex lowest = -1;
    for (Index k = offsets[anchor]; k < offsets[anchor + 1]; ++k) {
      const Index other = incident[k] / width;
      const GlobalIndex id = ids != nullptr ? ids[other] : other;
      if (lowest >= 0 && id >= lowest) continue;
      const int n_vertices = shapes[grid.kind_number(other)].n_vertices;
      int there[4] = {incident[k] % width};
      int found = 1;
      for (; found < entity.size; ++found) {
        int& v = there[found];
        while (v < n_vertices && grid.nodes(other)[v] != own[entity.vertices[found]]) ++v;
        if (v == n_vertices) break;
      }
      if (found < entity.size) continue;
      lowest = id;
      for (int v = 0; v < 4; ++v) places[v] = there[v];
      if (ids == nullptr) return;  // the incident cells ascend
    }
  }

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const auto cell = static_cast<Index>(k);
    const ReferenceShape& shape = shapes[grid.kind_number(cell)];
    Orientations bits = 0;
    int places[4] = {};
    for (int e = 0; e < shape.n_edges && edges; ++e) {
      find_places(cell, shape.edges[e], places);
      bits |= places[1] < places[0] ? 1U << e : 0;
    }
    for (int f = 0; f < shape.n_faces && faces; ++f) {
      find_places(cell, shape.faces[f], places);
      const int n = shape.faces[f].size;
      int start = 0;
      for (int v = 1; v < n; ++v) start = places[v] < places[start] ? v : start;
      const int reversed = places[(start + n - 1) % n] < places[(start + 1) % n] ? 1 : 0;
      bits |= static_cast<Orientations>(2 * start + reversed) << (first_face_bit + 3 * f);
    }
    result[cell] = bits;
  }
};

}  // namespace

DeviceArray<Orientations> orient(const GridBase& grid, const std::vector<FieldInfo>& fields,
                                 const Incidence& incidence) {
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::Numbering::orientations";
  bool edges = grid.dimension() == 2;
  bool faces = false;
  for (const FieldInfo& field : fields) {
    if (!is_piola(field)) continue;
    edges = edges || field.family == Family::nedelec;
    faces =
        faces || (grid.dimension() == 3 && (field.family != Family::nedelec || field.order > 1));
  }
  std::vector<ReferenceShape> kinds;
  for (const CellKind kind : grid.kinds()) kinds.push_back(reference_shape(kind.shape));
  const auto shapes = to_device(space, label, kinds);
  const LocalPartition* partition = grid.local_partition();
  const auto ids = partition ? to_device(space, label, partition->ids) : DeviceArray<GlobalIndex>();
  auto result = allocate<Orientations>(space, label, grid.n_cells());
  for_each(
      space, label, grid.n_owned_cells(),
      OrientCell{grid.view(), Divisor(grid.nodes_per_cell()), shapes.data(), ids.data(),
                 incidence.offsets.data(), incidence.entries.data(), edges, faces, result.data()});
  if (partition) grid.cell_map().update_ghosts(result);
  space.fence();  // the kernel reads the tables
  return result;
}

}  // namespace cementite::detail

#include "cementite/fem/io/vtu/vtk_packer.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/io/vtu/deflate.hpp"
#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/fem/io/vtu/vtu_array.hpp"
#include "cementite/fem/readers/vtk/grid_mark.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The grid whose connectivity decides which points are shared. If a projection has duplicated the
// nodes between materials, this is the projection's split grid, and otherwise `grid`.
GridBase split_grid(const GridBase& grid, const VtuArrays& arrays) {
  for (const auto& array : arrays) {
    if (array->dofs && !(array->dofs->grid() == grid)) return array->dofs->grid();
  }
  return grid;
}

// Collective.
bool lacks_field_somewhere(const DofHandlerBase& dofs, std::size_t field) {
  return dofs.fields()[field].cell_set &&
         on_any_rank(dofs.context().communicator(),
                     std::ranges::any_of(numbering(dofs).blocks, [&](const CellBlock& block) {
                       return block.count > 0 && block.fields[field].n_nodes == 0;
                     }));
}

VtkLayout choose_layout(const GridBase& grid, const GridBase& split, const VtuArrays& arrays) {
  VtkLayout layout;
  for (const CellKind kind : grid.kinds()) layout.make_room_for(kind);
  for (const auto& array : arrays) {
    if (!array->dofs) continue;
    const FieldInfo& field = array->dofs->fields()[array->field];
    layout.make_room_for(field.family, field.order);
    // A field on a cell set is written as 0 outside the set, so it is discontinuous.
    if (lacks_field_somewhere(*array->dofs, array->field)) layout.shared = false;
    const GridBase& own = array->dofs->grid();
    if (!(own == grid) && !(own == split)) layout.shared = false;
  }
  return layout;
}

// Numbers the shared points of the file, as the nodes of a scalar field.
struct PointNumbers : DofHandlerBase {
  PointNumbers(const GridBase& grid, const VtkLayout& layout)
      : DofHandlerBase(grid, {{"point", layout.family(), layout.order}}, DofOrder::first_visit) {}
};

// Collective.
VtkMesh make_vtk_mesh(const GridBase& grid, const GridBase& split, const VtkLayout& layout,
                      const VtuArrays& arrays) {
  const auto with_numbers = [&](const std::optional<NodesByCell>& numbers) {
    std::optional<VtkMesh> mesh;
    agree_on_errors(grid.context().communicator(), [&] { mesh.emplace(grid, layout, numbers); });
    return std::move(*mesh);
  };
  if (!VtkMesh::needs_numbers(layout, grid.kinds()))
    return split == grid ? with_numbers(std::nullopt) : with_numbers(NodesByCell(split));
  // A field with the layout's own interpolation has numbered the points already.
  for (const auto& array : arrays) {
    if (!array->dofs || !(array->dofs->grid() == split)) continue;
    const FieldInfo& field = array->dofs->fields()[array->field];
    if (!field.cell_set && field.family == layout.family() && field.order == layout.order)
      return with_numbers(NodesByCell(*array->dofs, field));
  }
  const PointNumbers numbers(split, layout);
  return with_numbers(NodesByCell(numbers, numbers.fields().front()));
}

CellGeometry least_geometry(const std::vector<CellKind>& kinds) {
  CellGeometry least = CellGeometry::linear;
  for (const CellKind kind : kinds) {
    if (n_nodes(kind) > n_nodes({kind.shape, CellGeometry::serendipity}))
      return CellGeometry::quadratic;
    if (kind.geometry != CellGeometry::linear) least = CellGeometry::serendipity;
  }
  return least;
}

template <class To, class From>
VtkArray shifted_array(const Context& context, const DeviceArray<From>& values, GlobalIndex shift) {
  const auto size = static_cast<GlobalIndex>(values.size());
  const auto result = allocate<To>(context.space(), values.label(), size);
  for_each(
      context.space(), "Cementite::VtkMesh::shift", size,
      KOKKOS_LAMBDA(GlobalIndex k) { result(k) = static_cast<To>(values(k) + shift); });
  return vtk_array(context, "", result);
}

// VTK wants the connectivity and the offsets in one type. A later mesh of a series may be larger.
void join_cells(const VtkMesh& mesh, bool series, VtkPiece& piece) {
  const Context& context = mesh.grid.context();
  const Communicator& ranks = context.communicator();
  const auto size = static_cast<GlobalIndex>(mesh.connectivity.size());
  const GlobalIndex points_below = ranks.sum_below(static_cast<GlobalIndex>(mesh.origins.size()));
  const GlobalIndex entries_below = ranks.sum_below(size);
  const bool wide = series || ranks.sum(size) > std::numeric_limits<Index>::max();
  const auto offsets = subarray(mesh.offsets, ranks.rank() > 0 ? 1 : 0,
                                static_cast<GlobalIndex>(mesh.offsets.size()));
  agree_on_errors(ranks, [&] {
    piece.connectivity = wide ? shifted_array<GlobalIndex>(context, mesh.connectivity, points_below)
                              : shifted_array<Index>(context, mesh.connectivity, points_below);
    piece.offsets = wide ? shifted_array<GlobalIndex>(context, offsets, entries_below)
                         : shifted_array<Index>(context, offsets, entries_below);
  });
}

// A piece with the points and the cells alone. Collective.
VtkPiece pack_mesh(VtkMesh& mesh, VtkTarget target) {
  const Context& context = mesh.grid.context();
  VtkPiece piece;
  piece.geometry = least_geometry(mesh.grid.kinds());
  agree_on_errors(context.communicator(), [&] { piece.points = point_coordinates(mesh); });
  piece.types = vtk_array(context, "types", mesh.types);
  if (target == VtkTarget::vtkhdf || target == VtkTarget::vtkhdf_series) {
    join_cells(mesh, target == VtkTarget::vtkhdf_series, piece);
    return piece;
  }
  piece.connectivity = vtk_array(context, "connectivity", mesh.connectivity);
  piece.offsets = vtk_array(
      context, "offsets", subarray(mesh.offsets, 1, static_cast<GlobalIndex>(mesh.offsets.size())));
  if (mesh.point_ids.size() > 0)
    piece.point_ids = vtk_array(context, point_id_array, mesh.point_ids);
  for (VtkArray* array : {&piece.points, &piece.types, &piece.connectivity, &piece.offsets})
    array->deflated = std::make_shared<DeflatedOnce>();
  return piece;
}

// Marks the first scalar, vector and tensor as active, so that ParaView shows them on opening.
void assign_roles(std::vector<VtkArray>& arrays) {
  for (VtkArray& array : arrays) {
    const int n = array.n_components;
    const bool tensor = (n == 6 || n == 9) && !array.mimics_tensor;
    const std::string role = n == 1 ? "Scalars" : n == 3 ? "Vectors" : tensor ? "Tensors" : "";
    if (std::ranges::find(arrays, role, &VtkArray::role) == arrays.end()) array.role = role;
  }
}

}  // namespace

struct VtkPacker::Mesh {
  // What the mesh depends on, besides its grid.
  GridBase split;
  int coordinates_version;
  VtkLayout layout;

  VtkMesh mesh;
  VtkPiece piece = {};
  std::optional<VtkArray> part_numbers = {};
};

VtkPiece VtkPacker::pack(const VtuFile& file) {
  const GridBase& grid = file.grid();
  const Context& context = grid.context();
  const Communicator& ranks = context.communicator();
  const VtuArrays& arrays = arrays_of(file);
  const GridBase split = split_grid(grid, arrays);
  VtkLayout layout = choose_layout(grid, split, arrays);
  layout.xml = target_ == VtkTarget::vtu;
  if (!mesh_ || !(mesh_->mesh.grid == grid) || !(mesh_->split == split) ||
      !(mesh_->layout == layout) || mesh_->coordinates_version != grid.coordinates_version()) {
    mesh_.reset();
    Mesh made{split, grid.coordinates_version(), layout,
              make_vtk_mesh(grid, split, layout, arrays)};
    made.piece = pack_mesh(made.mesh, target_);
    mesh_ = std::make_shared<Mesh>(std::move(made));
  }

  VtkPiece piece = mesh_->piece;
  agree_on_errors(ranks, [&] {
    for (const auto& array : arrays) {
      (array->on_cells ? piece.cell_data : piece.point_data)
          .push_back(evaluate_array(*array, mesh_->mesh));
      if (piece.field_data.empty()) piece.field_data = array->legend;
    }
    // The steps in one file must have the same arrays, and a restart may run on more parts.
    if (target_ == VtkTarget::vtkhdf_series || (ranks.size() > 1 && target_ != VtkTarget::memory)) {
      if (!mesh_->part_numbers) {
        mesh_->part_numbers =
            vtk_array(context, "part",
                      allocate_filled(context.space(), "Cementite::VtuFile::part",
                                      grid.n_owned_cells(), static_cast<float>(ranks.rank())));
      }
      std::string& name = piece.cell_data.emplace_back(*mesh_->part_numbers).name;
      while (has_array(arrays, name, true)) name += "_number";
    }
    context.fence();
  });
  assign_roles(piece.point_data);
  assign_roles(piece.cell_data);
  return piece;
}

std::unique_ptr<Download> make_download([[maybe_unused]] const Context& context) {
#ifdef KOKKOS_ENABLE_CUDA
  return std::make_unique<Download>(context.space().cuda_device());
#else
  return std::make_unique<Download>(0);
#endif
}

bool has_array(const VtuArrays& arrays, const std::string& name, bool on_cells) {
  return std::any_of(arrays.begin(), arrays.end(), [&, held = xml_name(name)](const auto& array) {
    return array->on_cells == on_cells && xml_name(array->name) == held;
  });
}

VtkPiece vtk_piece(const VtuFile& file) {
  VtkPiece piece = VtkPacker(VtkTarget::memory).pack(file);
  if (!Device::is_gpu) return piece;
  const std::unique_ptr<Download> download = make_download(file.grid().context());
  const auto bring = [&](VtkArray& array) {
    const auto buffer = std::make_shared<std::vector<std::byte>>();
    array.values = {buffer, download->fetch(array.bytes(), *buffer).data()};
  };
  for (VtkArray* array : {&piece.points, &piece.connectivity, &piece.offsets, &piece.types})
    bring(*array);
  if (piece.point_ids) bring(*piece.point_ids);
  for (VtkArray& array : piece.point_data) bring(array);
  for (VtkArray& array : piece.cell_data) bring(array);
  return piece;
}

}  // namespace cementite::detail

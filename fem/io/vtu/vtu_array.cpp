// The kernels that copy, reorder and interpolate the values of an output file.

#include "cementite/fem/io/vtu/vtu_array.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/fem/post/detail/piola_field.hpp"

namespace cementite::detail {
namespace {

constexpr const char* values_label = "Cementite::VtuFile::values";

// VTK's order of a symmetric tensor is xx, yy, zz, xy, yz, xz.
ComponentMap written_components(const std::string& name, int n, ValueKind kind) {
  if (kind == ValueKind::plain && n == 2) return {3, {{0, 1, -1}}};
  const bool full = kind == ValueKind::tensor;
  if (kind == ValueKind::plain || n == 1 || (full && n == 9)) return {n};
  if (full && n == 4) return {9, {{0, 1, -1, 2, 3, -1, -1, -1, -1}}};
  if (!full && n == 3) return {6, {{0, 1, -1, 2, -1, -1}}};
  if (!full && n == 6) return {6, {{0, 1, 2, 5, 3, 4}}};
  throw InputError(text("the data '", name, "' has ", n, " components, but a ",
                        full ? "tensor has 1, 4 or 9" : "symmetric tensor has 1, 3 or 6"));
}

// The rows of components at the nodes of a field, or of a table with rows of one width.
struct ValueRows {
  const double* values;
  const Index* first_dofs;  // null for a table
  int width;

  CEMENTITE_INLINE const double* operator[](Index row) const {
    return values + (first_dofs != nullptr ? first_dofs[row] : GlobalIndex{row} * width);
  }
};

// Cell c takes row c, or with `by_node` the row of its one node. It gets zeros if it has none.
template <class T>
VtkArray gather_on_cells(const GridBase& grid, const ValueRows& rows, const NodesByCell& nodes,
                         bool by_node, const ComponentMap& components) {
  const auto& space = grid.context().space();
  const int width = components.count;
  const auto result = allocate<T>(space, values_label, GlobalIndex{grid.n_owned_cells()} * width);
  for_each(
      space, "Cementite::VtuFile::gather", grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        const Index row = by_node ? nodes[cell][0] : cell;
        for (int c = 0; c < width; ++c) {
          result(GlobalIndex{cell} * width + c) =
              static_cast<T>(row < 0 || components[c] < 0 ? 0 : rows[row][components[c]]);
        }
      });
  return vtk_array(grid.context(), "", result, width);
}

template <class T>
VtkArray interpolate_to_points(const VtkMesh& mesh, const SlotWeights& weights,
                               const ValueRows& rows, const NodesByCell& nodes,
                               const ComponentMap& components) {
  const auto& space = mesh.grid.context().space();
  const auto origins = mesh.origins;
  const auto n_points = static_cast<GlobalIndex>(origins.size());
  const int width = components.count;
  const auto result = allocate<T>(space, values_label, n_points * width);
  for_each(
      space, "Cementite::VtuFile::interpolate", n_points, KOKKOS_LAMBDA(GlobalIndex point) {
        const PointOrigin at = origins(point);
        const Index* own = nodes[at.cell];
        const int begin = weights.offsets(at.slot);
        const int end = own[0] < 0 ? begin : weights.offsets(at.slot + 1);
        for (int c = 0; c < width; ++c) {
          const int ours = components[c];
          double sum = 0;
          for (int k = begin; k < end && ours >= 0; ++k)
            sum += weights.terms(k).weight * rows[own[weights.terms(k).node]][ours];
          result(point * width + c) = static_cast<T>(sum);
        }
      });
  return vtk_array(mesh.grid.context(), "", result, width);
}

VtkArray interpolate_node_values(VtkMesh& mesh, const double* values, int width,
                                 const ComponentMap& components) {
  std::vector<const Basis*> bases;
  for (const CellKind kind : mesh.grid.kinds()) bases.push_back(&Basis::of(kind));
  return interpolate_to_points<double>(mesh, mesh.weights(bases), {values, nullptr, width},
                                       NodesByCell(mesh.grid), components);
}

// The vectors of an edge or a face field, which each cell evaluates at its own points.
template <class T>
VtkArray evaluate_vectors(const VtkMesh& mesh, const PiolaField& field, const double* u) {
  const auto& space = mesh.grid.context().space();
  std::vector<Vec<3>> of_slots;
  for (const VtkCell& cell : mesh.cells) {
    for (const int node : cell.nodes) {
      const ReferencePoint& x = cell.basis->nodes()[node].point;
      of_slots.push_back({x[0], x[1], x[2]});
    }
  }
  const auto references = to_device(space, values_label, of_slots);
  const auto origins = mesh.origins;
  const auto n_points = static_cast<GlobalIndex>(origins.size());
  const auto result = allocate<T>(space, values_label, 3 * n_points);
  const PiolaFieldView view = field.view();
  for_each(
      space, "Cementite::VtuFile::evaluate", n_points, KOKKOS_LAMBDA(GlobalIndex point) {
        const Vec<3> value = view.at(origins(point).cell, references(origins(point).slot), u).value;
        for (int d = 0; d < 3; ++d) result(3 * point + d) = static_cast<T>(value[d]);
      });
  space.fence();  // the kernel reads the field's tables
  return vtk_array(mesh.grid.context(), "", result, 3);
}

VtkArray interpolate_field_values(VtkMesh& mesh, const VtuArray& array) {
  const FieldInfo& field = array.dofs->fields()[array.field];
  if (is_piola(field)) {
    const PiolaField vectors(*array.dofs, field);
    const auto* u = static_cast<const double*>(array.values.values.get());
    return array.single ? evaluate_vectors<float>(mesh, vectors, u)
                        : evaluate_vectors<double>(mesh, vectors, u);
  }
  const Numbering& numbers = numbering(*array.dofs);
  // A shape need not have the interpolation of a field that none of its cells has.
  std::vector<const Basis*> bases;
  for (const CellKind kind : mesh.grid.kinds()) {
    const bool present = lives_on(*array.dofs, field, kind);
    bases.push_back(present ? &Basis::of(kind.shape, field.family, field.order) : nullptr);
  }
  const ValueRows rows{static_cast<const double*>(array.values.values.get()),
                       numbers.first_dofs.data(), 0};
  const SlotWeights& weights = mesh.weights(bases);
  const NodesByCell nodes(*array.dofs, field);
  return array.single ? interpolate_to_points<float>(mesh, weights, rows, nodes, array.components)
                      : interpolate_to_points<double>(mesh, weights, rows, nodes, array.components);
}

template <class T>
DeviceArray<double> copy_as_doubles(const ExecutionSpace& space, const DeviceArray<T>& values) {
  const auto size = static_cast<GlobalIndex>(values.size());
  const auto copy = allocate<double>(space, values_label, size);
  for_each(
      space, "Cementite::VtuFile::copy", size,
      KOKKOS_LAMBDA(GlobalIndex k) { copy(k) = values(k); });
  return copy;
}

}  // namespace

VtuArray cell_array(const GridBase& grid, const std::string& name,
                    const DeviceArray<double>& values, int n_components, ValueKind kind) {
  const ComponentMap components = written_components(name, n_components, kind);
  const auto owned = subarray(values, 0, GlobalIndex{grid.n_owned_cells()} * n_components);
  const bool unchanged = components.count == n_components && kind != ValueKind::symmetric_tensor;
  return {name, true,
          unchanged ? vtk_array(grid.context(), "", owned, n_components)
                    : gather_on_cells<double>(grid, {values.data(), nullptr, n_components},
                                              NodesByCell(grid), false, components),
          kind};
}

VtuArray node_array(const GridBase& grid, const std::string& name,
                    const DeviceArray<double>& values, int n_components, ValueKind kind) {
  return {name, false, vtk_array(grid.context(), "", values, n_components), kind,
          written_components(name, n_components, kind)};
}

template <class T>
std::vector<VtuArray> field_arrays(const DofHandlerBase& dofs, const Vector<T>& u, ValueKind kind,
                                   const std::string* name) {
  const DeviceArray<double> copy = copy_as_doubles(dofs.context().space(), u.values());
  std::vector<VtuArray> arrays;
  for (const FieldInfo& field : dofs.fields()) {
    VtuArray array{name != nullptr ? *name : field.name, field.order == 0, {}, kind};
    array.components = written_components(array.name, field.n_components, kind);
    if (array.on_cells) {
      array.values =
          gather_on_cells<T>(dofs.grid(), {copy.data(), numbering(dofs).first_dofs.data(), 0},
                             NodesByCell(dofs, field), true, array.components);
    } else {
      array.values = vtk_array(dofs.context(), "", copy);
      array.single = std::is_same_v<T, float>;
      array.dofs = dofs;
      array.field = arrays.size();
    }
    arrays.push_back(std::move(array));
    if (name != nullptr) break;
  }
  return arrays;
}

template std::vector<VtuArray> field_arrays(const DofHandlerBase&, const Vector<float>&, ValueKind,
                                            const std::string*);
template std::vector<VtuArray> field_arrays(const DofHandlerBase&, const Vector<double>&, ValueKind,
                                            const std::string*);

VtuArray set_array(const GridBase& grid, const std::string& set, const std::string& name) {
  const auto& space = grid.context().space();
  const Index n = grid.n_owned_cells();
  const auto inside = allocate_filled<std::uint8_t>(space, values_label, n);
  const DeviceArray<Index> cells = grid.device_cell_set(set);
  for_each(
      space, "Cementite::VtuFile::mark_set", static_cast<GlobalIndex>(cells.size()),
      KOKKOS_LAMBDA(Index k) {
        if (cells(k) < n) inside(cells(k)) = 1;
      });
  return {name, true, vtk_array(grid.context(), "", inside)};
}

VtkArray evaluate_array(const VtuArray& array, VtkMesh& mesh) {
  VtkArray result = array.on_cells ? array.values
                    : array.dofs   ? interpolate_field_values(mesh, array)
                                   : interpolate_node_values(
                                         mesh, static_cast<const double*>(array.values.values.get()),
                                         array.values.n_components, array.components);
  result.name = xml_name(array.name);
  result.mimics_tensor =
      array.kind == ValueKind::plain && (result.n_components == 6 || result.n_components == 9);
  return result;
}

VtkArray point_coordinates(VtkMesh& mesh) {
  const int dim = mesh.grid.dimension();
  VtkArray points = interpolate_node_values(mesh, mesh.grid.coordinates().data(), dim,
                                            {3, {{0, dim > 1 ? 1 : -1, dim > 2 ? 2 : -1}}});
  points.name = "Points";
  return points;
}

}  // namespace cementite::detail

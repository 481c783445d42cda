#include "cementite/fem/io/vtu.hpp"

#include <algorithm>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/output_file.hpp"
#include "cementite/fem/io/detail/vtk_cells.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {
namespace {

std::filesystem::path with_extension(std::filesystem::path path) {
  if (!path.has_filename() || path.filename() == "." || path.filename() == "..") {
    throw InputError(detail::text("cannot write '", path.string(),
                                  "': the path names no file; give one such as result.vtu"));
  }
  if (path.extension() != ".vtu") path += ".vtu";
  return path;
}

int padded(int n_components) { return n_components == 2 ? 3 : n_components; }

// The field whose nodes are the file's points.
const FieldInfo& finest_field(const DofHandlerBase& dofs) {
  return *std::max_element(dofs.fields().begin(), dofs.fields().end(),
                           [](const auto& a, const auto& b) { return a.order < b.order; });
}

bool holds(const std::vector<detail::VtkArray>& arrays, const std::string& name) {
  return std::any_of(arrays.begin(), arrays.end(), [&](const auto& a) { return a.name == name; });
}

void require_new_name(const std::vector<detail::VtkArray>& arrays, const std::string& name) {
  if (name.empty()) throw InputError("an array of a VTU file needs a name that is not empty");
  if (holds(arrays, name)) {
    throw InputError(detail::text("the VTU file already has an array '", name,
                                  "'; give the new one another name or suffix"));
  }
}

// A field's values at the points, [point][padded component].
template <class T>
std::vector<T> point_values(const DofHandlerBase& dofs, const FieldInfo& field,
                            const detail::VtkPiece& piece, const std::vector<Index>& cell_dofs,
                            const std::vector<T>& u) {
  const auto terms =
      detail::vtk_interpolation(dofs.grid().shape(), field.order, finest_field(dofs).order);
  const std::size_t width = padded(field.n_components);
  const std::size_t dofs_per_cell = dofs.ndofs_per_cell();
  std::vector<T> values(piece.n_points() * width);
  for (std::size_t cell = 0; cell < piece.n_cells(); ++cell) {
    const Index* field_dofs = &cell_dofs[cell * dofs_per_cell + field.first_dof];
    for (std::size_t local = 0; local < terms.size(); ++local) {
      const std::size_t point = piece.connectivity[cell * terms.size() + local];
      for (int c = 0; c < field.n_components; ++c) {
        double value = 0;
        for (const auto& term : terms[local]) {
          value += term.weight * u[field_dofs[term.node * field.n_components + c]];
        }
        values[point * width + c] = static_cast<T>(value);
      }
    }
  }
  return values;
}

}  // namespace

VtuFile::VtuFile(const DofHandlerBase& dofs) : dofs_(dofs) {
  const GridBase& grid = dofs.grid();
  const FieldInfo& field = finest_field(dofs);
  const std::vector<int> nodes = detail::vtk_node_order(grid.shape(), field.order);
  const std::vector<Index> cell_dofs = dofs.cell_dofs();
  const std::size_t dofs_per_cell = dofs.ndofs_per_cell();
  const auto dof_at = [&](std::size_t cell, int node) {
    return cell_dofs[cell * dofs_per_cell + (field.first_dof + node * field.n_components)];
  };

  const std::vector<double> coordinates = dofs.dof_coordinates();
  const std::size_t dim = grid.dimension();
  std::vector<Index> point_of_dof(coordinates.size() / dim, -1);
  const auto point_at = [&](Index dof) {
    if (point_of_dof[dof] < 0) {
      point_of_dof[dof] = static_cast<Index>(piece_.n_points());
      for (std::size_t d = 0; d < 3; ++d) {
        piece_.points.push_back(d < dim ? coordinates[dof * dim + d] : 0.0);
      }
    }
    return point_of_dof[dof];
  };

  // Vertices come first, in the order of the grid's nodes.
  const std::vector<Index> cells = detail::to_host(dofs.context().space(), grid.cells());
  const int n_vertices = reference_shape(grid.shape()).n_vertices;
  std::vector<Index> dof_of_vertex(grid.n_nodes(), -1);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    dof_of_vertex[cells[k]] = dof_at(k / n_vertices, static_cast<int>(k % n_vertices));
  }
  for (const Index dof : dof_of_vertex) {
    if (dof >= 0) point_at(dof);
  }

  piece_.cell_type = detail::vtk_cell_type(grid.shape(), field.order);
  piece_.points_per_cell = nodes.size();
  piece_.connectivity.reserve(grid.n_cells() * nodes.size());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    for (const int node : nodes) piece_.connectivity.push_back(point_at(dof_at(cell, node)));
  }
}

template <class T>
void VtuFile::add_solution(const Vector<T>& u, const std::string& suffix) {
  detail::require_same_map(dofs_.map(), u.map(), "the VTU file's dof handler and the solution");
  for (const auto& field : dofs_.fields()) require_new_name(piece_.point_data, field.name + suffix);
  const std::vector<Index> cell_dofs = dofs_.cell_dofs();
  const std::vector<T> values = u.to_host();
  for (const auto& field : dofs_.fields()) {
    piece_.point_data.push_back({field.name + suffix, padded(field.n_components),
                                 point_values(dofs_, field, piece_, cell_dofs, values)});
  }
}

template void VtuFile::add_solution(const Vector<float>&, const std::string&);
template void VtuFile::add_solution(const Vector<double>&, const std::string&);

void VtuFile::add_cell_data(const std::string& name, std::span<const double> values,
                            int n_components) {
  require_new_name(piece_.cell_data, name);
  if (n_components < 1 || values.size() != piece_.n_cells() * n_components) {
    throw InputError(detail::text("the cell data '", name, "' has ", values.size(), " values for ",
                                  piece_.n_cells(), " cells and ", n_components,
                                  " components; give one value per cell and component"));
  }
  const std::size_t width = padded(n_components);
  std::vector<double> data(piece_.n_cells() * width);
  for (std::size_t cell = 0; cell < piece_.n_cells(); ++cell) {
    std::copy_n(&values[cell * n_components], n_components, &data[cell * width]);
  }
  piece_.cell_data.push_back({name, padded(n_components), std::move(data)});
}

void VtuFile::add_cell_sets() {
  for (const auto& [set, cells] : dofs_.grid().cell_sets()) {
    std::string name = set;
    while (name.empty() || holds(piece_.cell_data, name)) name += "_set";
    std::vector<std::uint8_t> inside(piece_.n_cells());
    for (const Index cell : cells) inside[cell] = 1;
    piece_.cell_data.push_back({name, 1, std::move(inside)});
  }
}

std::filesystem::path VtuFile::write(const std::filesystem::path& path) const {
  std::filesystem::path target = with_extension(path);
  detail::OutputFile file(target);
  detail::write_vtk_piece(file, piece_);
  file.commit();
  return target;
}

void check_vtu_path(const std::filesystem::path& path) {
  const detail::OutputFile probe(with_extension(path));
}

}  // namespace cementite

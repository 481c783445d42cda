#include "cementite/fem/io/vtkhdf/vtkhdf_layout.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtu/download.hpp"

namespace cementite::detail {
namespace {

enum MeshColumn { points_column, connectivity_column, offsets_column, types_column };

constexpr const char* steps_group = "/VTKHDF/Steps";
constexpr const char* series_mark = "cementite_series";  // VTK ignores all outside its own group
constexpr const char* data_groups[] = {"PointData", "CellData", "FieldData"};
constexpr const char* mesh_sizes[] = {"/VTKHDF/NumberOfPoints", "/VTKHDF/NumberOfConnectivityIds",
                                      "/VTKHDF/NumberOfCells"};

std::string in_steps(const std::string& name) { return text(steps_group, '/', name); }

std::size_t whole_chunks(std::size_t rows, std::size_t chunk_rows) {
  return (rows + chunk_rows - 1) / chunk_rows * chunk_rows;
}

int table_width(const VtkArray& array) { return array.n_components > 1 ? array.n_components : 0; }

void set_number(Hdf5File& file, const std::string& object, const char* name, std::size_t number) {
  file.set_attribute(object, name, std::array{static_cast<std::int64_t>(number)});
}

void put_number(Hdf5File& file, const std::string& table, std::size_t row, std::size_t number) {
  const auto value = static_cast<std::int64_t>(number);
  file.write_last_row(table, row, &value);
}

}  // namespace

VtkhdfLayout::VtkhdfLayout(const VtkPiece& piece, bool series)
    : columns{{&piece.points, "", "Points"},
              {&piece.connectivity, "", "Connectivity"},
              {&piece.offsets, "", "Offsets"},
              {&piece.types, "", "Types"}},
      series_(series) {
  // HDF5 takes '/' and "." for paths. Names that need no change keep their right to themselves.
  const auto add = [&](const char* group, const std::vector<VtkArray>& arrays,
                       const std::string& reserved) {
    std::set<std::string> taken = {".", reserved};
    for (const VtkArray& array : arrays) taken.insert(array.name);
    for (const VtkArray& array : arrays) {
      std::string name = array.name;
      if (name == "." || name == reserved || name.find('/') != std::string::npos) {
        std::ranges::replace(name, '/', '_');
        while (!taken.insert(name).second) name += '_';
      }
      columns.push_back({&array, group, name});
    }
  };
  add("PointData", piece.point_data, "");
  add("CellData", piece.cell_data, "");
  add("FieldData", piece.field_data, series ? "Time" : "");  // VTK adds the step's time as that
  for (VtkhdfColumn& column : columns) column.rows = column.array->n_tuples;
}

std::vector<double> VtkhdfLayout::times_in(Hdf5File& file) {
  if (file.attribute("/", series_mark) != 1) return {};
  std::vector<double> times = file.read(in_steps("Values"));
  times.resize(
      std::min<std::size_t>(times.size(), file.attribute(steps_group, "NSteps").value_or(0)));
  return times;
}

// Equal chunks waste at most a row each, in this step and in all others with this mesh.
void VtkhdfLayout::place_in_new_file(bool compress) {
  const std::size_t most_bytes = compress ? 1 << 19 : Download::buffer_size;
  for (VtkhdfColumn& column : columns) {
    Hdf5Table& table = column.table;
    table = {column.array->type, table_width(*column.array), 0, 1, compress};
    const std::size_t most_rows = std::max<std::size_t>(most_bytes / table.row_size(), 1);
    const std::size_t rows = std::max<std::size_t>(column.rows, 1);
    const std::size_t n_chunks = (rows + most_rows - 1) / most_rows;
    table.chunk_rows = (rows + n_chunks - 1) / n_chunks;
    if (series_ && column.group != "FieldData")  // a later mesh may be far larger
      table.chunk_rows = std::max<std::size_t>(table.chunk_rows, 4096 / table.row_size());
  }
}

void VtkhdfLayout::create(Hdf5File& file) const {
  const auto make_list = [&](const std::string& name, int width = 0,
                             VtkType type = VtkType::int64) {
    file.make_table(name, {type, width, 0, 64});
  };
  file.make_group("/VTKHDF");
  file.set_attribute("/VTKHDF", "Type", "UnstructuredGrid");
  file.set_attribute("/VTKHDF", "Version", std::array<std::int64_t, 2>{2, 6});
  for (const char* group : data_groups) file.make_group(text("/VTKHDF/", group));
  for (const char* name : mesh_sizes) make_list(name);
  for (const VtkhdfColumn& column : columns) {
    file.make_table(column.path(), column.table);
    if (!column.array->role.empty())
      file.set_attribute(column.path(), "Attribute", column.array->role);
  }
  if (!series_) return;
  set_number(file, "/", series_mark, 1);
  file.make_group(steps_group);
  set_number(file, steps_group, "NSteps", 0);
  make_list(in_steps("Values"), 0, VtkType::float64);
  for (const char* name : {"PartOffsets", "NumberOfParts", "PointOffsets"})
    make_list(in_steps(name));
  for (const char* name : {"CellOffsets", "ConnectivityIdOffsets"}) make_list(in_steps(name), 1);
  for (const char* group : data_groups) file.make_group(in_steps(text(group, "Offsets")));
  file.make_group(in_steps("FieldDataSizes"));
  for (const VtkhdfColumn& column : columns) {
    if (!column.group.empty()) make_list(in_steps(text(column.group, "Offsets/", column.name)));
    if (column.group == "FieldData") make_list(in_steps("FieldDataSizes/" + column.name), 2);
  }
}

void VtkhdfLayout::place_in_series(Hdf5File& file, const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& name, const char* fault) {
    throw InputError(text("cannot add a step to '", path.string(), "': the array '", name, "' ",
                          fault,
                          ", but all steps of a .vtkhdf file need the same arrays; give each ",
                          "step all of them, or write a .pvd series, or choose another name"));
  };
  for (const char* group : data_groups) {
    const std::vector<std::string> listed = file.list(text("/VTKHDF/", group));
    std::set<std::string> old(listed.begin(), listed.end());
    for (const VtkhdfColumn& column : columns) {
      if (column.group == group && old.erase(column.name) == 0)
        refuse(column.name, "is not in the earlier steps");
    }
    if (!old.empty()) refuse(*old.begin(), "of the earlier steps is missing");
  }
  for (VtkhdfColumn& column : columns) {
    const Hdf5Table& table = column.table = file.table(column.path());
    if (table.type != column.array->type || table.width != table_width(*column.array))
      refuse(column.name, "has another precision or number of components in the earlier steps");
    if (column.fresh) column.first_row = whole_chunks(table.rows, table.chunk_rows);
  }
  // VTK looks for a mesh's offsets at its first cell plus the number of meshes before it.
  VtkhdfColumn &offsets = columns[offsets_column], &types = columns[types_column];
  if (!types.fresh) return;
  types.first_row =
      whole_chunks(std::max(types.first_row, offsets.first_row), types.table.chunk_rows);
  offsets.first_row = types.first_row + file.table(mesh_sizes[0]).rows;
}

// Each table, with its lists under Steps, may gain a header and a few nodes of 3 KB in its index.
// Deflate adds up to 0.04% to what it cannot shorten.
std::uint64_t VtkhdfLayout::growth() const {
  std::uint64_t bytes = 1 << 18;
  for (const VtkhdfColumn& column : columns) {
    const std::size_t chunk = column.table.chunk_size();
    const std::size_t n_chunks = column.fresh ? column.rows / column.table.chunk_rows + 2 : 0;
    bytes += n_chunks * (chunk + chunk / 1024 + 256) + (1 << 15) + 16 * column.name.size();
  }
  return bytes;
}

void VtkhdfLayout::list_mesh(Hdf5File& file) const {
  if (!columns[types_column].fresh) return;
  const std::size_t mesh = columns[offsets_column].first_row - columns[types_column].first_row;
  put_number(file, mesh_sizes[0], mesh, columns[points_column].rows);
  put_number(file, mesh_sizes[1], mesh, columns[connectivity_column].rows);
  put_number(file, mesh_sizes[2], mesh, columns[types_column].rows);
}

void VtkhdfLayout::list_step(Hdf5File& file, std::size_t step, double time) const {
  const auto put = [&](const std::string& name, std::size_t number) {
    put_number(file, in_steps(name), step, number);
  };
  set_number(file, steps_group, "NSteps", step);  // drops the steps that a restart repeats
  file.write_last_row(in_steps("Values"), step, &time);
  put("NumberOfParts", 1);
  put("PartOffsets", columns[offsets_column].first_row - columns[types_column].first_row);
  put("PointOffsets", columns[points_column].first_row);
  put("CellOffsets", columns[types_column].first_row);
  put("ConnectivityIdOffsets", columns[connectivity_column].first_row);
  for (const VtkhdfColumn& column : columns) {
    if (!column.group.empty()) put(text(column.group, "Offsets/", column.name), column.first_row);
    if (column.group != "FieldData") continue;
    const std::int64_t sizes[] = {column.array->n_components,
                                  static_cast<std::int64_t>(column.rows)};
    file.write_last_row(in_steps("FieldDataSizes/" + column.name), step, sizes);
  }
  file.flush();
  set_number(file, steps_group, "NSteps", step + 1);
}

}  // namespace cementite::detail

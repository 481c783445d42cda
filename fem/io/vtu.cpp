// VtuFile: chooses VTK cells that represent the geometry and all fields, evaluates the arrays at
// their points, and writes the XML or hands them to a grid in memory.

#include "cementite/fem/io/vtu.hpp"

#include <algorithm>
#include <numeric>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtu/pvtu.hpp"
#include "cementite/fem/io/vtu/set_classes.hpp"
#include "cementite/fem/io/vtu/vtk_mesh.hpp"
#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace detail {

// An array as it was added. It is evaluated at the file's points only when the file is written.
struct VtuArray {
  enum class Source { nodes, cells, field };
  using Type = VtkArray::Type;

  std::string name;
  Source source = Source::cells;
  Type type = Type::float64;
  int n_components = 1;
  std::vector<int> file_components = {};  // for each of the file's components, ours; -1 pads a zero
  std::shared_ptr<const std::vector<double>> values = {};
  std::vector<Index> members = {};  // the cells of a cell set, which has no values
  std::optional<DofHandlerBase> dofs = {};
  FieldInfo field = {};
  std::map<std::string, std::vector<Index>> legend = {};  // each set's values, as field data

  [[nodiscard]] bool on_cells() const {
    return source == Source::cells || (source == Source::field && field.order == 0);
  }
};

// The mesh of a time series, with its encoded XML and all that the two depend on.
struct VtuMeshCache {
  GridBase grid;
  GridBase split;
  int coordinates_version;
  VtkLayout layout;
  VtkMesh mesh;
  std::string xml;
};

}  // namespace detail

namespace {

using detail::text;
using detail::VtkArray;
using detail::VtuArray;
using Arrays = std::vector<std::shared_ptr<const VtuArray>>;

// Maps the file's components to our n, with -1 for the zeros that pad to three dimensions. VTK's
// order of a symmetric tensor is xx, yy, zz, xy, yz, xz.
std::vector<int> written_components(const std::string& name, int n, ValueKind kind) {
  if (kind == ValueKind::plain) {
    std::vector<int> all(n);
    std::iota(all.begin(), all.end(), 0);
    if (n == 2) all.push_back(-1);
    return all;
  }
  const bool full = kind == ValueKind::tensor;
  if (n == 1) return {0};
  if (full && n == 4) return {0, 1, -1, 2, 3, -1, -1, -1, -1};
  if (full && n == 9) return {0, 1, 2, 3, 4, 5, 6, 7, 8};
  if (!full && n == 3) return {0, 1, -1, 2, -1, -1};
  if (!full && n == 6) return {0, 1, 2, 5, 3, 4};
  throw InputError(text("the data '", name, "' has ", n, " components, but a ",
                        full ? "tensor has 1, 4 or 9" : "symmetric tensor has 1, 3 or 6"));
}

VtuArray data_array(const std::string& name, VtuArray::Source source, Index count,
                    std::span<const double> values, int n_components, ValueKind kind) {
  const char* what = source == VtuArray::Source::cells ? "cell" : "node";
  if (n_components < 1 || std::ssize(values) != GlobalIndex{count} * n_components) {
    throw InputError(text("the ", what, " data '", name, "' has ", values.size(), " values for ",
                          count, ' ', what, "s and ", n_components,
                          " components; give one value per ", what, " and component"));
  }
  return {name,
          source,
          VtuArray::Type::float64,
          n_components,
          written_components(name, n_components, kind),
          std::make_shared<std::vector<double>>(values.begin(), values.end())};
}

// An array for each field, named as the field.
template <class T>
std::vector<VtuArray> field_arrays(const GridBase& grid, const DofHandlerBase& dofs,
                                   const Vector<T>& u) {
  if (!(dofs.grid().unsplit() == grid.unsplit())) {
    throw InputError(
        "the solution is on another grid than the VTU file; give it a file of its own");
  }
  detail::require_same_map(dofs.map(), u.map(), "the VTU file's dof handler and the solution");
  u.update_ghosts();
  const std::vector<T> host = detail::to_host(u.context().space(), u.values());
  const auto values = std::make_shared<const std::vector<double>>(host.begin(), host.end());
  std::vector<VtuArray> arrays;
  for (const FieldInfo& field : dofs.fields()) {
    arrays.push_back({field.name,
                      VtuArray::Source::field,
                      std::is_same_v<T, float> ? VtuArray::Type::float32 : VtuArray::Type::float64,
                      field.n_components,
                      written_components(field.name, field.n_components, ValueKind::plain),
                      values,
                      {},
                      dofs,
                      field});
  }
  return arrays;
}

bool has_array(const Arrays& arrays, const std::string& name, bool on_cells) {
  return std::any_of(
      arrays.begin(), arrays.end(), [&, held = detail::xml_name(name)](const auto& array) {
        return detail::xml_name(array->name) == held && array->on_cells() == on_cells;
      });
}

// The grid whose connectivity decides which points are shared. If a projection has duplicated the
// nodes between materials, this is the projection's split grid, and otherwise `grid`.
GridBase split_grid(const GridBase& grid, const Arrays& arrays) {
  for (const auto& array : arrays) {
    if (array->dofs && !array->on_cells() && !(array->dofs->grid() == grid))
      return array->dofs->grid();
  }
  return grid;
}

detail::VtkLayout choose_layout(const GridBase& grid, const Arrays& arrays) {
  detail::VtkLayout layout;
  for (const CellKind kind : grid.kinds()) layout.make_room_for(kind);
  for (const auto& array : arrays) {
    if (array->source != VtuArray::Source::field || array->on_cells()) continue;
    layout.make_room_for(array->field.family, array->field.order);
    // A field on a cell set is written as 0 outside the set, so it is discontinuous.
    const auto& set = array->field.cell_set;
    if (set && grid.count(grid.cell_set(*set)) < grid.n_global_cells()) layout.shared = false;
    const GridBase& own = array->dofs->grid();
    if (!(own == grid) && !(own == split_grid(grid, arrays))) layout.shared = false;
  }
  return layout;
}

// Numbers the shared points of the file, as the dofs of a scalar field.
struct PointNumbers : DofHandlerBase {
  PointNumbers(const GridBase& grid, const detail::VtkLayout& layout)
      : DofHandlerBase(grid, {{"point", layout.family(), layout.order}}, DofOrder::first_visit) {}
};

// The host mesh without its ghost cells.
MeshData owned_cells(const GridBase& grid) {
  MeshData mesh = grid.to_host();
  if (grid.n_owned_cells() == grid.n_cells()) return mesh;
  std::size_t size = 0;
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) size += n_nodes(mesh.kind(cell));
  mesh.cells.resize(size);
  if (mesh.kinds.size() > 1) mesh.kinds.resize(std::max(grid.n_owned_cells(), 1));
  return mesh;
}

detail::VtkMesh make_mesh(const GridBase& grid, const GridBase& split,
                          const detail::VtkLayout& layout) {
  if (!detail::VtkMesh::needs_numbers(layout, grid.kinds())) {
    if (split == grid) return {owned_cells(grid), layout, {}};
    return {owned_cells(grid), layout, detail::cell_table(split.to_host())};
  }
  const PointNumbers numbers(split, layout);
  return {owned_cells(grid),
          layout,
          {numbers.cell_dofs(), numbers.ndofs_per_cell(), numbers.map()->n_local()}};
}

// The array's values in the file, as [point or cell][component].
std::vector<double> evaluate(const VtuArray& array, const detail::VtkMesh& mesh) {
  const int width = array.n_components;
  if (!array.values) {
    std::vector<double> inside(mesh.n_cells());
    for (const Index cell : array.members) {
      if (cell < std::ssize(inside)) inside[cell] = 1;
    }
    return inside;
  }
  const auto n_cells = static_cast<GlobalIndex>(mesh.n_cells());  // without the ghost cells
  if (array.source == VtuArray::Source::cells)
    return {array.values->begin(), array.values->begin() + n_cells * width};
  if (array.source == VtuArray::Source::nodes) return mesh.from_nodes(*array.values, width);

  const std::vector<Index> cell_dofs = array.dofs->cell_dofs();
  const detail::CellTable table{cell_dofs, array.dofs->ndofs_per_cell()};
  const FieldInfo& field = array.field;
  if (!array.on_cells()) {
    return mesh.from_dofs({field.family, field.order, width, field.first_dof}, table,
                          *array.values);
  }
  std::vector<double> values;
  for (Index cell = 0; cell < n_cells; ++cell) {
    for (const Index dof : table[cell].subspan(field.first_dof, width)) {
      values.push_back(dof < 0 ? 0 : (*array.values)[dof]);
    }
  }
  return values;
}

Arrays arrays_located(Arrays arrays, bool on_cells) {
  std::erase_if(arrays, [&](const auto& array) { return array->on_cells() != on_cells; });
  return arrays;
}

// Marks the first scalar, vector and tensor as active, so that ParaView shows them on opening.
std::map<std::string, std::string> active_arrays(const Arrays& arrays) {
  std::map<std::string, std::string> marks;
  for (const auto& array : arrays) {
    const std::size_t n = array->file_components.size();
    const std::string name = detail::xml_name(array->name);
    if (n == 1 || n == 3) marks.emplace(n == 1 ? "Scalars" : "Vectors", name);
    if (n == 6 || n == 9) marks.emplace("Tensors", name);
  }
  return marks;
}

// Passes VTK's point or cell data to `take` one array at a time, so that a file never needs all of
// them in memory.
template <class Take>
void evaluate_each(const Arrays& arrays, const detail::VtkMesh& mesh, bool on_cells,
                   const Take& take) {
  for (const auto& array : arrays) {
    take(VtkArray{detail::xml_name(array->name), array->type,
                  static_cast<int>(array->file_components.size()),
                  detail::take_components(evaluate(*array, mesh), array->n_components,
                                          array->file_components)});
  }
  const std::vector<Index>& ids = mesh.point_ids();
  if (on_cells || ids.empty()) return;
  take(VtkArray{detail::point_id_array, VtkArray::Type::int32, 1, {ids.begin(), ids.end()}});
}

// The legend of the first array that has one.
std::vector<VtkArray> field_data(const Arrays& arrays) {
  std::vector<VtkArray> legend;
  for (const auto& array : arrays) {
    for (const auto& [name, values] : array->legend)
      legend.push_back({name, VtkArray::Type::int32, 1, {values.begin(), values.end()}});
    if (!legend.empty()) break;
  }
  return legend;
}

std::string opening_tag(const char* element, const Arrays& arrays) {
  std::string tag = text('<', element);
  for (const auto& [mark, name] : active_arrays(arrays))
    tag += text(' ', mark, "=\"", detail::xml_escape(name), '"');
  return tag + ">\n";
}

// The element that declares the arrays in a .pvtu file.
std::string declare_arrays(const char* element, const Arrays& arrays) {
  constexpr const char* types[] = {"Float64", "Float32", "UInt8", "Int32"};
  std::string xml = opening_tag(element, arrays);
  for (const auto& array : arrays) {
    xml += text("<PDataArray type=\"", types[static_cast<int>(array->type)], "\" Name=\"",
                detail::xml_escape(array->name), "\" NumberOfComponents=\"",
                std::to_string(array->file_components.size()), "\"/>\n");
  }
  return text(xml, "</", element, ">\n");
}

Arrays with_part_numbers(const GridBase& grid, Arrays arrays) {
  std::string name = "part";
  while (has_array(arrays, name, true)) name += "_number";
  const std::vector<double> numbers(grid.n_cells(), grid.context().communicator().rank());
  VtuArray array =
      data_array(name, VtuArray::Source::cells, grid.n_cells(), numbers, 1, ValueKind::plain);
  array.type = VtuArray::Type::float32;
  arrays.push_back(std::make_shared<VtuArray>(std::move(array)));
  return arrays;
}

std::filesystem::path file_for(const Communicator& ranks, std::filesystem::path path) {
  if (ranks.size() > 1 && path.extension() == ".pvtu") return path;
  if (path.extension() == ".pvtu") path.replace_extension(".vtu");
  path = detail::with_extension(path, ".vtu");
  return ranks.size() > 1 ? path.replace_extension(".pvtu") : path;
}

std::filesystem::path checked_target(const Communicator& ranks, const std::filesystem::path& path,
                                     const std::vector<std::string>& inputs) {
  std::filesystem::path target = file_for(ranks, path);
  if (ranks.size() == 1) {
    protect_mesh_files(inputs, target);
    check_vtu_path(target);
  } else {
    detail::check_pvtu_path(ranks, target, inputs);
  }
  return target;
}

void write_arrays(detail::VtkWriter& writer, const Arrays& arrays, const detail::VtkMesh& mesh,
                  bool on_cells) {
  const char* element = on_cells ? "CellData" : "PointData";
  writer.write(opening_tag(element, arrays));
  evaluate_each(arrays, mesh, on_cells, [&](const VtkArray& array) { writer.write_array(array); });
  writer.write(text("</", element, ">\n"));
}

void write_mesh(detail::VtkWriter& writer, const detail::VtkMesh& mesh) {
  writer.write_points(mesh.points());
  writer.write_cells(mesh.cells());
}

// `mesh_xml` is the cached encoding of the mesh, or empty if there is none.
void write_grid(detail::VtkWriter writer, const Arrays& on_points, const Arrays& on_cells,
                const detail::VtkMesh& mesh, std::string_view mesh_xml) {
  writer.begin_grid(mesh.geometry());
  if (const std::vector<VtkArray> legend = field_data(on_cells); !legend.empty()) {
    writer.write("<FieldData>\n");
    for (const VtkArray& array : legend) writer.write_array(array, true);
    writer.write("</FieldData>\n");
  }
  writer.begin_piece(mesh.n_points(), mesh.n_cells());
  write_arrays(writer, on_points, mesh, false);
  write_arrays(writer, on_cells, mesh, true);
  if (mesh_xml.empty()) {
    write_mesh(writer, mesh);
  } else {
    writer.write(mesh_xml);
  }
  writer.end_grid();
}

detail::VtkAttributes attributes(const Arrays& all, const detail::VtkMesh& mesh, bool on_cells) {
  const Arrays arrays = arrays_located(all, on_cells);
  detail::VtkAttributes result{active_arrays(arrays), {}};
  evaluate_each(arrays, mesh, on_cells,
                [&](VtkArray array) { result.arrays.push_back(std::move(array)); });
  return result;
}

}  // namespace

detail::VtkPiece detail::vtk_piece(const VtuFile& file) {
  VtkLayout layout = choose_layout(file.grid_, file.arrays_);
  layout.in_memory = true;
  const VtkMesh mesh = make_mesh(file.grid_, split_grid(file.grid_, file.arrays_), layout);
  return {mesh.points(), mesh.cells(), attributes(file.arrays_, mesh, false),
          attributes(file.arrays_, mesh, true), field_data(file.arrays_)};
}

bool has_zlib() { return detail::vtk_can_compress(); }

std::filesystem::path detail::with_extension(std::filesystem::path path,
                                             const std::string& extension) {
  if (!path.has_filename() || path.filename() == "." || path.filename() == "..") {
    throw InputError(text("cannot write '", path.string(),
                          "': the path names no file; give one such as result", extension));
  }
  if (path.extension() != extension) path += extension;
  return path;
}

void detail::require_available(Compression compression) {
  if (compression == Compression::none || has_zlib()) return;
  throw InputError(
      "this build of Cementite cannot compress files; write with Compression::none, or install "
      "zlib (zlib1g-dev) and build again");
}

const DofHandlerBase& VtuFile::own_dofs() const {
  if (dofs_) return *dofs_;
  throw InputError("this VTU file was made from a grid; call add_solution(dof_handler, u)");
}

void VtuFile::add(std::vector<VtuArray> arrays) {
  for (const VtuArray& array : arrays) {
    if (array.name.empty()) {
      throw InputError("an array of a VTU file needs a name that is not empty");
    }
    if (has_array(arrays_, array.name, array.on_cells())) {
      throw InputError(text("the VTU file already has an array '", array.name,
                            "'; give the new one another name or suffix"));
    }
  }
  for (VtuArray& array : arrays) arrays_.push_back(std::make_shared<VtuArray>(std::move(array)));
}

template <class T>
void VtuFile::add_solution(const DofHandlerBase& dofs, const Vector<T>& u,
                           const std::string& suffix) {
  std::vector<VtuArray> arrays = field_arrays(grid_, dofs, u);
  for (VtuArray& array : arrays) array.name += suffix;
  add(std::move(arrays));
}

template void VtuFile::add_solution(const DofHandlerBase&, const Vector<float>&,
                                    const std::string&);
template void VtuFile::add_solution(const DofHandlerBase&, const Vector<double>&,
                                    const std::string&);

void VtuFile::add_field(const std::string& name, const DofHandlerBase& dofs,
                        const Vector<double>& u, ValueKind kind) {
  VtuArray array = field_arrays(grid_, dofs, u).front();
  array.name = name;
  array.file_components = written_components(name, array.n_components, kind);
  add({array});
}

void VtuFile::add_node_data(const std::string& name, std::span<const double> values,
                            int n_components, ValueKind kind) {
  add({data_array(name, VtuArray::Source::nodes, grid_.n_nodes(), values, n_components, kind)});
}

void VtuFile::add_cell_data(const std::string& name, std::span<const double> values,
                            int n_components, ValueKind kind) {
  add({data_array(name, VtuArray::Source::cells, grid_.n_cells(), values, n_components, kind)});
}

void VtuFile::add_cell_sets() {
  const auto free_name = [&](std::string name) {
    while (name.empty() || has_array(arrays_, name, true)) name += "_set";
    return name;
  };
  constexpr std::size_t most_arrays = 32;
  if (grid_.cell_sets().size() <= most_arrays) {
    for (const auto& [set, cells] : grid_.cell_sets()) {
      add({{free_name(set),
            VtuArray::Source::cells,
            VtuArray::Type::uint8,
            1,
            {0},
            nullptr,
            cells}});
    }
    return;
  }
  const detail::SetClasses classes = detail::classify_cells(grid_);
  VtuArray array = data_array(free_name("cell_sets"), VtuArray::Source::cells, grid_.n_cells(),
                              std::vector<double>(classes.of_cells.begin(), classes.of_cells.end()),
                              1, ValueKind::plain);
  array.type = VtuArray::Type::int32;
  for (const auto& [set, numbers] : classes.of_sets) {
    std::string name = detail::xml_name(set);
    while (name.empty() || array.legend.contains(name)) name += "_set";
    array.legend[name] = numbers;
  }
  add({std::move(array)});
}

std::filesystem::path VtuFile::write(const std::filesystem::path& path, Compression compression,
                                     std::shared_ptr<const detail::VtuMeshCache>* cache) const {
  detail::require_available(compression);
  const bool compress = compression == Compression::zlib;
  std::filesystem::path target = check_vtu_path(grid_, path);

  const detail::VtkLayout layout = choose_layout(grid_, arrays_);
  auto kept = cache != nullptr ? *cache : nullptr;
  const GridBase split = split_grid(grid_, arrays_);
  if (!kept || !(kept->grid == grid_) || !(kept->split == split) || !(kept->layout == layout) ||
      kept->coordinates_version != grid_.coordinates_version()) {
    const std::shared_ptr<detail::VtuMeshCache> fresh(new detail::VtuMeshCache{
        grid_, split, grid_.coordinates_version(), layout, make_mesh(grid_, split, layout), {}});
    kept = fresh;
    if (cache != nullptr) {
      detail::VtkWriter cache_writer([&](std::string_view xml) { fresh->xml += xml; }, compress);
      write_mesh(cache_writer, fresh->mesh);
      *cache = fresh;
    }
  }

  const Communicator& ranks = grid_.context().communicator();
  const Arrays on_points = arrays_located(arrays_, false);
  const Arrays on_cells =
      arrays_located(ranks.size() > 1 ? with_part_numbers(grid_, arrays_) : arrays_, true);
  const auto write_piece = [&](AtomicFile& file) {
    write_grid({[&](std::string_view xml) { file.write(xml); }, compress}, on_points, on_cells,
               kept->mesh, kept->xml);
  };
  if (ranks.size() > 1) {
    detail::write_pvtu(
        ranks, target,
        declare_arrays("PPointData", on_points) + declare_arrays("PCellData", on_cells),
        grid_.n_owned_cells() > 0, write_piece);
    if (ranks.rank() == 0) detail::remove_pieces(target, ranks.size(), grid_.model().files);
  } else {
    AtomicFile file(target);
    write_piece(file);
    file.commit();
  }
  return target;
}

std::filesystem::path VtuFile::write(const std::filesystem::path& path,
                                     Compression compression) const {
  return write(path, compression, nullptr);
}

void check_vtu_path(const std::filesystem::path& path) {
  const AtomicFile probe(detail::with_extension(path, ".vtu"));
}

std::filesystem::path check_vtu_path(const Context& context, const std::filesystem::path& path) {
  return checked_target(context.communicator(), path, {});
}

std::filesystem::path check_vtu_path(const GridBase& grid, const std::filesystem::path& path) {
  return checked_target(grid.context().communicator(), path, grid.model().files);
}

std::filesystem::path write_vtu(const std::filesystem::path& path, const GridBase& grid,
                                Compression compression) {
  VtuFile file(grid);
  file.add_cell_sets();
  return file.write(path, compression);
}

}  // namespace cementite

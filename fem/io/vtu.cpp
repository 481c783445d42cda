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
#include "cementite/fem/io/vtu/vtu_draft.hpp"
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
  std::shared_ptr<const BulkVector<double>> values = {};
  std::vector<Index> members = {};  // the cells of a cell set, which has no values
  std::optional<DofHandlerBase> dofs = {};
  FieldInfo field = {};
  std::map<std::string, std::vector<Index>> legend = {};  // each set's values, as field data

  [[nodiscard]] bool on_cells() const {
    return source == Source::cells || (source == Source::field && field.order == 0);
  }
};

// Host copies of dof handlers' numberings. A handler that is renumbered gets a new map, so the map
// identifies the numbering. The weak pointer keeps no device memory alive.
using HostNumberings = std::map<std::weak_ptr<const IndexMap>, std::shared_ptr<const HostNumbering>,
                                std::owner_less<>>;

// What the steps of a time series share: the mesh, with all that it depends on, and the numberings.
struct VtuCache {
  GridBase grid;
  GridBase split;
  int coordinates_version;
  VtkLayout layout;
  std::shared_ptr<const VtkMesh> mesh;
  AppendedArray points;
  std::vector<AppendedArray> cells;
  HostNumberings numberings = {};
};

}  // namespace detail

namespace {

using detail::BulkVector;
using detail::LazyVtkArray;
using detail::text;
using detail::VtkArray;
using detail::VtuArray;
using Arrays = std::vector<std::shared_ptr<const VtuArray>>;
using SharedVtkMesh = std::shared_ptr<const detail::VtkMesh>;

template <class T>
BulkVector<T> download(const Context& context, const DeviceArray<T>& array) {
  BulkVector<T> values(array.size());
  // A copy from a GPU would take all page faults on one thread.
  constexpr std::size_t per_page = 4096 / sizeof(T);
  constexpr std::size_t run = per_page / 16;  // in units small enough for chunks to pay
  detail::for_chunks(static_cast<Index>(values.size() / run), [&](Index begin, Index end) {
    for (std::size_t k = begin * run; k < end * run; k += per_page) values[k] = 0;
  });
  detail::copy_array(context.space(), detail::HostSpan<T>(values.data(), values.size()), array);
  context.space().fence();
  return values;
}

detail::HostNumbering host_numbering(const DofHandlerBase& dofs) {
  const detail::Numbering& numbering = detail::numbering(dofs);
  return {download<Index>(dofs.context(), numbering.cell_positions),
          download<Index>(dofs.context(), numbering.cell_nodes),
          download<Index>(dofs.context(), numbering.first_dofs), numbering.nodes_per_cell};
}

// The numberings that the arrays need, taken from `known` where it has them.
detail::HostNumberings host_numberings(const Arrays& arrays, const detail::HostNumberings& known) {
  detail::HostNumberings needed;
  for (const auto& array : arrays) {
    if (!array->dofs || needed.contains(array->dofs->map())) continue;
    const auto found = known.find(array->dofs->map());
    needed[array->dofs->map()] =
        found != known.end()
            ? found->second
            : std::make_shared<const detail::HostNumbering>(host_numbering(*array->dofs));
  }
  return needed;
}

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
          std::make_shared<BulkVector<double>>(detail::bulk_copy<double>(values))};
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
  const auto values = std::make_shared<BulkVector<double>>();
  if constexpr (std::is_same_v<T, double>) {
    *values = download<T>(u.context(), u.values());
  } else {
    *values = detail::bulk_copy<double>(download<T>(u.context(), u.values()));
  }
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

// Numbers the shared points of the file, as the nodes of a scalar field.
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

SharedVtkMesh make_vtk_mesh(const GridBase& grid, const GridBase& split,
                            const detail::VtkLayout& layout, const Arrays& arrays,
                            const detail::HostNumberings& numberings) {
  const auto with_numbers = [&](const detail::CellTable& numbers) {
    return std::make_shared<const detail::VtkMesh>(owned_cells(grid), layout, numbers);
  };
  if (!detail::VtkMesh::needs_numbers(layout, grid.kinds())) {
    if (split == grid) return with_numbers({});
    return with_numbers(detail::cell_table(split.to_host()));
  }
  const auto with_nodes = [&](const detail::HostNumbering& numbering, const FieldInfo& field) {
    const BulkVector<Index> table = numbering.node_table(field.first_node, field.n_nodes);
    return with_numbers({table, field.n_nodes, static_cast<Index>(numbering.first_dofs.size())});
  };
  // A field with the layout's own interpolation has numbered the points already.
  for (const auto& array : arrays) {
    const FieldInfo& field = array->field;
    if (array->dofs && array->dofs->grid() == split && !field.cell_set &&
        field.family == layout.family() && field.order == layout.order) {
      return with_nodes(*numberings.at(array->dofs->map()), field);
    }
  }
  const PointNumbers numbers(split, layout);
  return with_nodes(host_numbering(numbers), numbers.fields().front());
}

// A function that returns the array's values in the file, as [point or cell][component]. It must
// not hold the array, whose dof handler owns device memory.
std::function<BulkVector<double>()> evaluator(const VtuArray& array, const SharedVtkMesh& mesh,
                                              const detail::HostNumberings& numberings) {
  const std::size_t n_cells = mesh->n_cells();  // without the ghost cells
  if (!array.values) {
    return [n_cells, members = array.members] {
      BulkVector<double> inside(n_cells, 0.0);
      for (const Index cell : members) {
        if (cell < std::ssize(inside)) inside[cell] = 1;
      }
      return inside;
    };
  }
  const int width = array.n_components;
  if (array.dofs) {
    const detail::VtkMesh::Field field{array.field.family, array.field.order,
                                       array.field.first_node};
    return [mesh, field, numbering = numberings.at(array.dofs->map()), values = array.values,
            chosen = array.file_components] {
      return mesh->from_dofs(field, *numbering, *values, chosen);
    };
  }
  if (array.source == VtuArray::Source::nodes) {
    return [mesh, width, values = array.values, chosen = array.file_components] {
      return mesh->from_nodes(*values, width, chosen);
    };
  }
  return [n_cells, width, values = array.values, chosen = array.file_components] {
    return detail::take_components({values->data(), n_cells * width}, width, chosen);
  };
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

std::string active_attributes(const Arrays& arrays) {
  std::string xml;
  for (const auto& [mark, name] : active_arrays(arrays))
    xml += text(' ', mark, "=\"", detail::xml_escape(name), '"');
  return xml;
}

// VTK's point data or cell data, from `arrays` that all lie there.
std::vector<LazyVtkArray> lazy_arrays(const Arrays& arrays, bool on_cells,
                                      const SharedVtkMesh& mesh,
                                      const detail::HostNumberings& numberings) {
  const std::size_t n_tuples = on_cells ? mesh->n_cells() : mesh->n_points();
  std::vector<LazyVtkArray> lazy;
  for (const auto& array : arrays) {
    lazy.push_back({detail::xml_name(array->name), array->type,
                    static_cast<int>(array->file_components.size()), n_tuples,
                    evaluator(*array, mesh, numberings)});
  }
  if (!on_cells && !mesh->point_ids().empty()) {
    lazy.push_back({detail::point_id_array, VtkArray::Type::int32, 1, n_tuples,
                    [mesh] { return detail::bulk_copy<double>(mesh->point_ids()); }});
  }
  return lazy;
}

LazyVtkArray lazy_points(const SharedVtkMesh& mesh) {
  return {"Points", VtkArray::Type::float64, 3, mesh->n_points(),
          [mesh] { return mesh->points(); }};
}

// The legend of the first array that has one.
std::vector<LazyVtkArray> field_data(const Arrays& arrays) {
  std::vector<LazyVtkArray> legend;
  for (const auto& array : arrays) {
    for (const auto& set : array->legend) {
      legend.push_back({set.first, VtkArray::Type::int32, 1, set.second.size(),
                        [values = set.second] { return detail::bulk_copy<double>(values); }});
    }
    if (!legend.empty()) break;
  }
  return legend;
}

std::vector<VtkArray> evaluate_all(const std::vector<LazyVtkArray>& lazy) {
  std::vector<VtkArray> arrays;
  arrays.reserve(lazy.size());
  for (const LazyVtkArray& array : lazy) arrays.push_back(array.evaluate());
  return arrays;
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

// Makes `cache` hold the mesh and the numberings of a file with these arrays.
void update_cache(std::shared_ptr<detail::VtuCache>& cache, const GridBase& grid,
                  const Arrays& arrays, bool compress) {
  const detail::VtkLayout layout = choose_layout(grid, arrays);
  const GridBase split = split_grid(grid, arrays);
  detail::HostNumberings numberings =
      host_numberings(arrays, cache ? cache->numberings : detail::HostNumberings());
  if (!cache || !(cache->grid == grid) || !(cache->split == split) || !(cache->layout == layout) ||
      cache->coordinates_version != grid.coordinates_version()) {
    cache.reset();
    const SharedVtkMesh mesh = make_vtk_mesh(grid, split, layout, arrays, numberings);
    cache = std::make_shared<detail::VtuCache>(
        detail::VtuCache{grid, split, grid.coordinates_version(), layout, mesh,
                         detail::appended_array(lazy_points(mesh), compress),
                         detail::appended_cells({mesh, &mesh->cells()}, compress)});
  }
  cache->numberings = std::move(numberings);
}

}  // namespace

detail::VtkPiece detail::vtk_piece(const VtuFile& file) {
  VtkLayout layout = choose_layout(file.grid(), arrays_of(file));
  layout.in_memory = true;
  const HostNumberings numberings = host_numberings(arrays_of(file), {});
  const SharedVtkMesh mesh = make_vtk_mesh(file.grid(), split_grid(file.grid(), arrays_of(file)),
                                           layout, arrays_of(file), numberings);
  const auto attributes = [&](bool on_cells) {
    const Arrays arrays = arrays_located(arrays_of(file), on_cells);
    return VtkAttributes{active_arrays(arrays),
                         evaluate_all(lazy_arrays(arrays, on_cells, mesh, numberings))};
  };
  return {lazy_points(mesh).evaluate(), mesh->cells(), attributes(false), attributes(true),
          evaluate_all(field_data(arrays_of(file)))};
}

const detail::VtuArrays& detail::arrays_of(const VtuFile& file) { return file.arrays_; }

bool has_hdf5() { return false; }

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

void VtuFile::add_cell_values(const std::string& name, const GridBase& grid,
                              const DeviceArray<double>& values, int n_components, ValueKind kind) {
  add_cell_data(name, detail::to_host(grid.context().space(), values), n_components, kind);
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

std::unique_ptr<detail::VtuDraft> detail::draft_vtu(const VtuFile& file,
                                                    const std::filesystem::path& path,
                                                    Compression compression,
                                                    std::shared_ptr<VtuCache>& cache) {
  const GridBase& grid_ = file.grid();
  const Arrays& arrays_ = arrays_of(file);
  detail::require_available(compression);
  const bool compress = compression == Compression::zlib;
  std::filesystem::path target = check_vtu_path(grid_, path);
  update_cache(cache, grid_, arrays_, compress);
  const SharedVtkMesh& mesh = cache->mesh;

  detail::VtuDocument document{mesh->geometry(), compress, mesh->n_points(), mesh->n_cells()};
  for (const LazyVtkArray& array : field_data(arrays_)) {
    // In field data, nothing else gives an array's length.
    document.field_data.emplace_back(detail::appended_array(array, compress)).attributes +=
        text(" NumberOfTuples=\"", std::to_string(array.n_tuples), '"');
  }
  const Communicator& ranks = grid_.context().communicator();
  const Arrays all = ranks.size() > 1 ? with_part_numbers(grid_, arrays_) : arrays_;
  std::string declarations;
  for (const bool on_cells : {false, true}) {
    const Arrays arrays = arrays_located(all, on_cells);
    const std::vector<LazyVtkArray> lazy = lazy_arrays(arrays, on_cells, mesh, cache->numberings);
    detail::VtuDocument::Element element{
        on_cells ? "CellData" : "PointData", active_attributes(arrays), {}};
    for (const LazyVtkArray& array : lazy)
      element.arrays.push_back(detail::appended_array(array, compress));
    // The point ids, which come last, are not declared, since only some pieces may have them.
    declarations += text("<P", element.name, element.attributes, ">\n");
    for (std::size_t k = 0; k < arrays.size(); ++k)
      declarations += text("<PDataArray", detail::array_attributes(lazy[k]), "/>\n");
    declarations += text("</P", element.name, ">\n");
    document.piece.push_back(std::move(element));
  }
  document.piece.push_back({"Points", "", {cache->points}});
  document.piece.push_back({"Cells", "", cache->cells});
  return std::make_unique<detail::VtuDraft>(ranks, std::move(target), std::move(document),
                                            declarations, grid_.model().files);
}

std::filesystem::path VtuFile::write(const std::filesystem::path& path,
                                     Compression compression) const {
  std::shared_ptr<detail::VtuCache> cache;
  const std::unique_ptr<detail::VtuDraft> files =
      detail::draft_vtu(*this, path, compression, cache);
  cache.reset();  // so that the mesh's arrays are released as they are written
  agree_on_errors(files->ranks(), [&] { files->write(); });
  files->commit();
  return files->target();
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

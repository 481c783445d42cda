// VtuFile: checks and collects the arrays, and chooses the files that a path stands for.

#include "cementite/fem/io/vtu.hpp"

#include <map>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtkhdf/vtkhdf.hpp"
#include "cementite/fem/io/vtu/deflate.hpp"
#include "cementite/fem/io/vtu/pvtu.hpp"
#include "cementite/fem/io/vtu/set_classes.hpp"
#include "cementite/fem/io/vtu/vtk_packer.hpp"
#include "cementite/fem/io/vtu/vtu_array.hpp"
#include "cementite/fem/io/vtu/vtu_draft.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {
namespace {

using detail::text;
using detail::VtuArray;

// `what` is "cell" or "node".
DeviceArray<double> upload_data(const GridBase& grid, const std::string& name, const char* what,
                                Index count, std::span<const double> values, int n_components) {
  if (n_components < 1 || std::ssize(values) != GlobalIndex{count} * n_components) {
    throw InputError(text("the ", what, " data '", name, "' has ", values.size(), " values for ",
                          count, ' ', what, "s and ", n_components,
                          " components; give one value per ", what, " and component"));
  }
  return detail::to_device(grid.context().space(), "Cementite::VtuFile::values", values);
}

template <class T>
std::vector<VtuArray> solution_arrays(const GridBase& grid, const DofHandlerBase& dofs,
                                      const Vector<T>& u, ValueKind kind, const std::string* name) {
  if (!(dofs.grid().unsplit() == grid.unsplit())) {
    throw InputError(
        "the solution is on another grid than the VTU file; give it a file of its own");
  }
  detail::require_same_map(dofs.map(), u.map(), "the VTU file's dof handler and the solution");
  u.update_ghosts();
  return detail::field_arrays(dofs, u, kind, name);
}

// For each set, a field array of the classes that make it up.
std::vector<detail::VtkArray> legend_of(const detail::SetClasses& classes) {
  std::map<std::string, std::shared_ptr<std::vector<Index>>> named;
  for (const auto& [set, numbers] : classes.of_sets) {
    std::string name = detail::xml_name(set);
    while (name.empty() || named.contains(name)) name += "_set";
    named[name] = std::make_shared<std::vector<Index>>(numbers);
  }
  std::vector<detail::VtkArray> legend;
  legend.reserve(named.size());
  for (const auto& [name, numbers] : named)
    legend.push_back(
        {name, detail::VtkType::int32, 1, numbers->size(), {numbers, numbers->data()}});
  return legend;
}

std::filesystem::path file_for(const Communicator& ranks, std::filesystem::path path) {
  if (detail::is_vtkhdf(path) || (ranks.size() > 1 && path.extension() == ".pvtu")) return path;
  if (path.extension() == ".pvtu") path.replace_extension(".vtu");
  path = detail::with_extension(path, ".vtu");
  return ranks.size() > 1 ? path.replace_extension(".pvtu") : path;
}

std::filesystem::path checked_target(const Communicator& ranks, const std::filesystem::path& path,
                                     const std::vector<std::string>& inputs) {
  std::filesystem::path target = file_for(ranks, path);
  if (target.extension() == ".pvtu") {
    detail::check_pvtu_path(ranks, target, inputs);
    return target;
  }
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    protect_mesh_files(inputs, target);
    check_vtu_path(target);
  });
  return target;
}

}  // namespace

const detail::VtuArrays& detail::arrays_of(const VtuFile& file) { return file.arrays_; }

bool has_zlib() { return detail::can_deflate(); }

bool has_hdf5() { return detail::have_hdf5(); }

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
    if (detail::has_array(arrays_, array.name, array.on_cells)) {
      throw InputError(text("the VTU file already has an array '", array.name,
                            "'; give the new one another name or suffix"));
    }
  }
  for (VtuArray& array : arrays) arrays_.push_back(std::make_shared<VtuArray>(std::move(array)));
}

template <class T>
void VtuFile::add_solution(const DofHandlerBase& dofs, const Vector<T>& u,
                           const std::string& suffix) {
  std::vector<VtuArray> arrays = solution_arrays(grid_, dofs, u, ValueKind::plain, nullptr);
  for (VtuArray& array : arrays) array.name += suffix;
  add(std::move(arrays));
}

template void VtuFile::add_solution(const DofHandlerBase&, const Vector<float>&,
                                    const std::string&);
template void VtuFile::add_solution(const DofHandlerBase&, const Vector<double>&,
                                    const std::string&);

void VtuFile::add_field(const std::string& name, const DofHandlerBase& dofs,
                        const Vector<double>& u, ValueKind kind) {
  add(solution_arrays(grid_, dofs, u, kind, &name));
}

void VtuFile::add_node_data(const std::string& name, std::span<const double> values,
                            int n_components, ValueKind kind) {
  const auto copy = upload_data(grid_, name, "node", grid_.n_nodes(), values, n_components);
  add({detail::node_array(grid_, name, copy, n_components, kind)});
}

void VtuFile::add_cell_data(const std::string& name, std::span<const double> values,
                            int n_components, ValueKind kind) {
  const auto copy = upload_data(grid_, name, "cell", grid_.n_cells(), values, n_components);
  add_cell_values(name, grid_, copy, n_components, kind);
}

void VtuFile::add_cell_values(const std::string& name, const GridBase& grid,
                              const DeviceArray<double>& values, int n_components, ValueKind kind) {
  if (!(grid.unsplit() == grid_.unsplit())) {
    throw InputError(
        text("the cell data '", name,
             "' are on another grid than the VTU file; give them a file of their own"));
  }
  add({detail::cell_array(grid_, name, values, n_components, kind)});
}

void VtuFile::add_cell_sets() {
  const auto free_name = [&](std::string name) {
    while (name.empty() || detail::has_array(arrays_, name, true)) name += "_set";
    return name;
  };
  constexpr std::size_t most_arrays = 32;
  if (const std::vector<std::string> sets = grid_.cell_set_names(); sets.size() <= most_arrays) {
    for (const std::string& set : sets) add({detail::set_array(grid_, set, free_name(set))});
    return;
  }
  const detail::SetClasses classes = detail::classify_cells(grid_);
  VtuArray array{free_name("cell_sets"), true,
                 detail::vtk_array(grid_.context(), "", classes.of_cells)};
  array.legend = legend_of(classes);
  add({std::move(array)});
}

std::filesystem::path VtuFile::write(const std::filesystem::path& path,
                                     Compression compression) const {
  detail::require_available(compression);
  const bool compress = compression == Compression::zlib;
  const Communicator& ranks = grid_.context().communicator();
  std::filesystem::path target = check_vtu_path(grid_, path);
  const bool hdf = detail::is_vtkhdf(target);
  detail::VtkPiece piece =
      detail::VtkPacker(hdf ? detail::VtkTarget::vtkhdf : detail::VtkTarget::vtu).pack(*this);
  std::unique_ptr<detail::Download> download;
  agree_on_errors(ranks, [&] { download = detail::make_download(grid_.context()); });
  if (hdf) {
    detail::write_vtkhdf(ranks, target, piece, compress, *download);
    return target;
  }
  detail::VtuDraft draft(ranks, target, std::move(piece), compress, grid_.model().files);
  agree_on_errors(ranks, [&] { draft.write(*download); });
  draft.commit();
  return target;
}

void check_vtu_path(const std::filesystem::path& path) {
  if (detail::is_vtkhdf(path)) detail::require_hdf5(path);
  const AtomicFile probe(detail::is_vtkhdf(path) ? path : detail::with_extension(path, ".vtu"));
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

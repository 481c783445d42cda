// Names, writes and removes the files of a .pvtu data set.

#include "cementite/fem/io/vtu/pvtu.hpp"

#include <algorithm>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

namespace fs = std::filesystem;

// The path of a part's piece, relative to the folder of the .pvtu file `list`.
fs::path piece_path(const fs::path& list, int part) {
  return fs::path(list.stem().string() + "_parts") / (std::to_string(part) + ".vtu");
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directory(folder, error);
  if (!error) return;
  throw InputError(text("cannot make the folder '", folder.string(),
                        "' for the parts' files: ", error.message(), "; choose another path"));
}

}  // namespace

void check_pvtu_path(const Communicator& ranks, const fs::path& path,
                     const std::vector<std::string>& inputs) {
  agree_on_errors(ranks, [&] {
    require_xml_name(path);
    const AtomicFile probe(path);
    const fs::path piece = path.parent_path() / piece_path(path, ranks.rank());
    for (const fs::path& output : {path, piece}) protect_mesh_files(inputs, output);
    if (std::error_code ignored; fs::exists(piece.parent_path(), ignored)) {
      const AtomicFile piece_probe(piece);
    }
  });
}

void remove_pieces(const fs::path& path, int first, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  const fs::path folder = path.parent_path() / piece_path(path, 0).parent_path();
  for (const fs::path& piece : std::vector<fs::path>(fs::directory_iterator(folder, ignored), {})) {
    const long part = std::strtol(piece.filename().c_str(), nullptr, 10);
    if (part >= first && piece.filename() == text(part, ".vtu") && !is_among(piece, inputs))
      fs::remove(piece, ignored);
  }
  if (first == 0) fs::remove(folder, ignored);  // fails, harmlessly, unless the folder is empty
}

fs::path begin_pvtu(const Communicator& ranks, const fs::path& path, const std::string& arrays,
                    bool has_cells, std::optional<AtomicFile>& list) {
  std::vector<GlobalIndex> listed = ranks.all_gather(has_cells ? 1 : 0);
  if (std::ranges::max(listed) == 0) listed[0] = 1;
  const fs::path own = path.parent_path() / piece_path(path, ranks.rank());
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    make_folder(own.parent_path());
    list.emplace(path).write(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"PUnstructuredGrid\" version=\"1.0\">\n"
        "<PUnstructuredGrid GhostLevel=\"0\">\n" +
        arrays +
        "<PPoints>\n<PDataArray type=\"Float64\" NumberOfComponents=\"3\"/>\n</PPoints>\n");
    for (int part = 0; part < ranks.size(); ++part) {
      if (listed[part] == 0) continue;
      list->write(text("<Piece Source=\"", xml_escape(piece_path(path, part).string()), "\"/>\n"));
    }
    list->write("</PUnstructuredGrid>\n</VTKFile>\n");
    list->flush();
  });
  return listed[ranks.rank()] == 0 ? fs::path() : own;
}

}  // namespace cementite::detail

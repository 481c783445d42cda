// Each part extracts its surface, and rank 0 gathers the surfaces and draws them.

#include "cementite/fem/io/picture.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/picture/scene.hpp"
#include "cementite/fem/readers/vtk/vtk_library.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

void check(const PictureOptions& options) {
  if (std::min(options.width, options.height) < 200 ||
      std::max(options.width, options.height) > 4000) {
    throw InputError(detail::text("a picture of ", options.width, " by ", options.height,
                                  " pixels is not possible; give 200 to 4000 of each"));
  }
  const auto [x, y, z] = options.view.value_or(std::array<double, 3>{0, 0, 1});
  if (!std::isnormal(std::hypot(x, y, z))) {
    throw InputError("a picture's view must be finite, and not zero");
  }
}

}  // namespace

bool can_draw_pictures() { return detail::have_vtk_library(); }

std::filesystem::path check_picture_path(const Context& context,
                                         const std::filesystem::path& path) {
  if (!can_draw_pictures()) {
    throw InputError(
        "this build of Cementite cannot draw pictures; install VTK (libvtk9-dev) and build again");
  }
  std::filesystem::path target = detail::with_extension(path, ".png");
  agree_on_errors(context.communicator(), [&] {
    if (context.communicator().rank() == 0) const AtomicFile probe(target);
  });
  return target;
}

// The surfaces include the partition boundaries, but those lie hidden inside the body.
std::filesystem::path write_picture(const std::filesystem::path& path, const VtuFile& file,
                                    const PictureOptions& options) {
  check(options);
  const Communicator& ranks = file.grid().context().communicator();
  std::filesystem::path target = check_picture_path(file.grid().context(), path);
  agree_on_errors(ranks, [&] { protect_mesh_files(file.grid().model().files, target); });
  const detail::VtkPiece piece = detail::vtk_piece(file);
  detail::Scene scene;
  agree_on_errors(ranks, [&] { scene = detail::make_scene(piece, options); });
  scene.lowest = ranks.min(scene.lowest);
  scene.highest = ranks.max(scene.highest);
  // A part without cells has no title, so take the title from the lowest part that has one.
  const auto titled =
      static_cast<int>(ranks.min(scene.title.empty() ? ranks.size() : ranks.rank()));
  if (ranks.rank() != titled) scene.title.clear();
  const auto title =
      detail::gather_to_root(ranks, std::vector<char>(scene.title.begin(), scene.title.end()));
  scene.title.assign(title.begin(), title.end());
  scene.triangles = detail::gather_to_root(ranks, std::move(scene.triangles));
  scene.segments = detail::gather_to_root(ranks, std::move(scene.segments));
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    if (options.threshold && scene.triangles.empty() && scene.segments.empty()) {
      throw InputError(detail::text("no cell reaches the picture's threshold of ",
                                    *options.threshold, "; the largest value is ", scene.highest));
    }
    AtomicFile png(target);
    png.write(detail::draw_png(std::move(scene), options));
    png.commit();
  });
  return target;
}

}  // namespace cementite

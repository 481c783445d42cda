// Finds the links between two grids, and measures the children of merged cells.

#include "cementite/fem/post/transfer/cell_links.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {
namespace {

constexpr const char* links_label = "Cementite::transfer::links";

ShapeFrame frame_of(Shape shape) {
  const ReferenceShape reference = reference_shape(shape);
  ShapeFrame frame{shape, reference.dim, reference.n_vertices};
  for (int v = 0; v < frame.n_vertices; ++v) {
    const int* x = reference.vertices[v];
    for (int d = 0; d < 3; ++d) frame.vertices[v][d] = x[d];
    const auto n_ones = std::count(x, x + 3, 1);
    if (n_ones == 0) frame.corner = v;
    if (n_ones == 1) frame.axes[std::find(x, x + 3, 1) - x] = v;
  }
  return frame;
}

// A quadrature rule for each old kind, which is exact for the Jacobian of quadratic geometry.
struct VolumeRules {
  static constexpr int per_direction = 3, most_points = 27;

  int size = 0;
  QuadraturePoint points[most_points] = {};
};

void measure_children(const ExecutionSpace& space, const CellLinksView& links, Index n_cells,
                      const BasisView* geometries, const VolumeRules* rules, double* shares) {
  for_each(
      space, "Cementite::transfer::volume_shares", n_cells, KOKKOS_LAMBDA(Index cell) {
        if (!links.is_merged(cell)) return;
        const BasisView& basis = geometries[links.grid.kind_number(cell)];
        const CellNodes nodes(links.grid, cell, basis.size);
        Vec<3> terms[CellNodes::max_size];
        for (int m = 0; m < basis.n_monomials; ++m) terms[m] = basis.coefficient(m, nodes.offsets);
        double total = 0;
        for (Index k = links.first(cell); k < links.first(cell + 1); ++k) {
          const AffineMap up = links.to_source(cell, links.link(k)).inverse();
          const VolumeRules& rule = rules[links.kind(links.link(k).source)];
          double volume = 0;
          for (int q = 0; q < rule.size; ++q) {
            const double* y = rule.points[q].coordinates;
            const Vec<3> x = up({y[0], y[1], y[2]});
            Tensor<3> tangents{};
            for (int m = 0; m < basis.n_monomials; ++m)
              tangents += outer(evaluate(basis.monomials[m], x).gradient, terms[m]);
            volume += rule.points[q].weight * invert(tangents, basis.dim).det;
          }
          shares[k] = volume * det(up.jacobian);
          total += shares[k];
        }
        for (Index k = links.first(cell); k < links.first(cell + 1); ++k) shares[k] /= total;
      });
}

}  // namespace

CellLinks::CellLinks(const GridBase& from, const GridBase& to, const char* what)
    : from_(from.unsplit()), to_(to.unsplit()) {
  const Adaptation* adaptation = to_.state().adaptation.get();
  if (from_ == to_) {
    sources_ = &from_.cell_map();
    n_links_ = to_.n_cells();
  } else if (adaptation != nullptr && adaptation->from.lock().get() == &from_.state()) {
    sources_ = &adaptation->sources;
    n_links_ = static_cast<GlobalIndex>(adaptation->links.size());
    view_ = {adaptation->offsets.data(), adaptation->links.data(), adaptation->descents};
  } else {
    throw InputError(text("cannot transfer ", what, ": the new grid is not the result of one call ",
                          "of adapt on the old grid; transfer after each call, from the grid that ",
                          "adapt took to the grid that it returned"));
  }
  std::vector<ShapeFrame> frames;
  for (const GridBase* grid : {&from_, &to_}) {
    for (const CellKind kind : grid->kinds()) frames.push_back(frame_of(kind.shape));
  }
  frames_ = to_device(space(), links_label, frames);
  view_.old_frames = frames_.data();
  view_.new_frames = frames_.data() + from_.kinds().size();
  view_.grid = to_.view();
  if (from_.kinds().size() > 1) view_.kinds = fetch(from_.view().kind_numbers, 1);
}

const void* CellLinks::fetch_bytes(const void* owned, std::size_t row_bytes) {
  if (sources_->communicator().size() == 1) return nullptr;
  const auto size = static_cast<GlobalIndex>(sources_->n_ghosts() * row_bytes);
  char* ghosts = fetched_.emplace_back(allocate<char>(space(), links_label, size)).data();
  sources_->begin_update(owned, row_bytes);
  sources_->end_update(owned, ghosts, row_bytes);
  return ghosts;
}

const double* CellLinks::volume_shares() {
  if (n_links_ == to_.n_cells()) return nullptr;
  if (shares_.size() > 0) return shares_.data();
  std::vector<VolumeRules> rules;
  for (const CellKind kind : from_.kinds()) {
    const auto points = collapsed_gauss_points(kind.shape, VolumeRules::per_direction);
    rules.emplace_back().size = static_cast<int>(points.size());
    std::ranges::copy(points, rules.back().points);
  }
  const auto device_rules = to_device(space(), links_label, rules);
  const DeviceBases geometries(to_);
  shares_ = allocate<double>(space(), links_label, n_links_);
  measure_children(space(), view_, to_.n_cells(), geometries.views(), device_rules.data(),
                   shares_.data());
  space().fence();  // the kernel reads the tables
  return shares_.data();
}

}  // namespace cementite::detail

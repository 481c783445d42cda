// Point location. The points are sorted into a k-d tree, and each cell searches the tree for the
// points in its bounding box and inverts its geometric map at those. This needs no search structure
// of the size of the mesh, and is insensitive to the mesh's grading.

#include "cementite/fem/post/detail/locate.hpp"

#include <algorithm>
#include <cstdint>

#include "cementite/fem/grid/detail/device_basis.hpp"

namespace cementite::detail {
namespace {

// A cell's claim to a point, with the quantised distance in the upper 32 bits and the cell in the
// lower. An atomic minimum thus picks the nearest cell, and among those the lowest-numbered.
using Claim = GlobalIndex;
constexpr Claim distance_unit = Claim{1} << 32;
constexpr Claim no_claim = (Claim{1} << 30) * distance_unit;

// An entry of an implicit k-d tree. The middle entry of each range splits the range along `axis`.
struct TreePoint {
  Vec<3> x = {};
  Index number = 0;
  int axis = 0;
};

void make_tree(std::span<TreePoint> points) {
  if (points.size() < 2) return;
  Vec<3> lower = points[0].x, upper = lower;
  for (const TreePoint& point : points) {
    for (int d = 0; d < 3; ++d) {
      lower[d] = min(lower[d], point.x[d]);
      upper[d] = max(upper[d], point.x[d]);
    }
  }
  const Vec<3> extent = upper - lower;
  const auto axis = static_cast<int>(std::max_element(extent.components, extent.components + 3) -
                                     extent.components);
  const std::size_t middle = points.size() / 2;
  std::nth_element(points.data(), &points[middle], points.data() + points.size(),
                   [&](const TreePoint& a, const TreePoint& b) { return a.x[axis] < b.x[axis]; });
  points[middle].axis = axis;
  make_tree(points.first(middle));
  make_tree(points.subspan(middle + 1));
}

// Returns `x` if it lies inside the reference shape, and otherwise a nearby point of the shape.
KOKKOS_INLINE_FUNCTION Vec<3> clamp(const BasisView& basis, Vec<3> x) {
  const Shape shape = basis.shape;
  const bool box =
      shape == Shape::line || shape == Shape::quadrilateral || shape == Shape::hexahedron;
  for (int d = 0; d < basis.dim; ++d) x[d] = min(max(x[d], box ? -1.0 : 0.0), 1.0);
  if (shape == Shape::pyramid) {
    x[2] = min(x[2], 1 - 1e-14);  // the rational functions are 0/0 at the apex
    for (int d = 0; d < 2; ++d) x[d] = min(x[d], 1 - x[2]);
  } else if (!box) {
    const int n = shape == Shape::tetrahedron ? 3 : 2;
    const double sum = max(1.0, x[0] + x[1] + (n == 3 ? x[2] : 0));
    for (int d = 0; d < n; ++d) x[d] /= sum;
  }
  return x;
}

struct Nearest {
  Vec<3> reference;
  double distance;
};

// Inverts the geometric map by Newton's method, with the iterates clamped to the reference shape.
// On an embedded surface or line this is the Gauss-Newton method. Returns the best iterate.
KOKKOS_FUNCTION Nearest invert_cell_map(const BasisView& basis, const CellMap& map,
                                        const Vec<3>& target, Vec<3> reference) {
  Nearest best{reference, 1e300};
  bool last = false;
  for (int iteration = 0; iteration < 40; ++iteration) {
    const CellMap::Point point = map.at(reference);
    const Vec<3> gap = target - point.offset;
    if (norm(gap) < best.distance) best = {reference, norm(gap)};
    Vec<3> step{};
    for (int d = 0; d < 3; ++d) step[d] = dot(point.to_reference[d], gap);
    if (last || !(norm(step) < 1e300)) break;
    const Vec<3> next = clamp(basis, reference + step);
    last = norm(next - reference) <= 1e-13 + 1e-4 * norm(step);  // converged, or stuck on a facet
    reference = next;
  }
  return best;
}

// Finds the point of a cell that is nearest to `target`, starting from the cell's centre. In a
// curved cell the iteration can get stuck on a facet, so a second attempt starts near the nearest
// node.
KOKKOS_FUNCTION Nearest find_nearest(const BasisView& basis, const CellNodes& nodes,
                                     const Vec<3>& target, double near_enough) {
  const CellMap map(basis, nodes);
  Vec<3> centre{};
  for (int v = 0; v < basis.n_vertices; ++v) centre += basis.point(v) / basis.n_vertices;
  const Nearest first = invert_cell_map(basis, map, target, centre);
  if (first.distance <= near_enough || basis.size == basis.dim + 1) return first;
  int node = 0;
  for (int n = 1; n < basis.size; ++n) {
    if (norm(nodes.offsets[n] - target) < norm(nodes.offsets[node] - target)) node = n;
  }
  const Nearest second =
      invert_cell_map(basis, map, target, 0.9 * basis.point(node) + 0.1 * centre);
  return second.distance < first.distance ? second : first;
}

// An axis-aligned bounding box of a cell, relative to the cell's first node. It is enlarged to
// cover curved edges and the tolerance.
struct Bounds {
  Vec<3> lower = {}, upper = {};
  double rounding;  // distances up to this count as zero
  double allowed;   // the distance up to which a point belongs to the cell

  KOKKOS_FUNCTION Bounds(const BasisView& basis, const CellNodes& nodes, double tolerance) {
    Vec<3> bulge{};
    for (int n = 0; n < basis.size; ++n) {
      Vec<3> straight{};
      for (int v = 0; v < basis.n_vertices; ++v) {
        straight += basis.weights[n * basis.n_vertices + v] * nodes.offsets[v];
      }
      for (int d = 0; d < 3; ++d) {
        lower[d] = min(lower[d], nodes.offsets[n][d]);
        upper[d] = max(upper[d], nodes.offsets[n][d]);
        bulge[d] = max(bulge[d], abs(nodes.offsets[n][d] - straight[d]));
      }
    }
    const double size = norm(upper - lower);
    rounding = 1e-13 * size + 1e-15 * norm(nodes.origin);
    allowed = rounding + tolerance * size;
    // A curved cell deviates from the straight one by at most sum |N_i| times `bulge`, where the
    // sum is over the nodes that are not vertices. That sum is less than 4.
    for (int d = 0; d < 3; ++d) {
      lower[d] -= 4 * bulge[d] + allowed;
      upper[d] += 4 * bulge[d] + allowed;
    }
  }
};

struct Cells {
  GridView grid;
  const BasisView* bases;
  const Index* chosen;  // null for all

  [[nodiscard]] CEMENTITE_INLINE Index operator[](GlobalIndex k) const {
    return chosen != nullptr ? chosen[k] : static_cast<Index>(k);
  }
  [[nodiscard]] CEMENTITE_INLINE const BasisView& basis(Index cell) const {
    return bases[grid.kind_number(cell)];
  }
};

// Each cell traverses the k-d tree, and claims the points that lie in it to within the tolerance.
struct ClaimPoints {
  Cells cells;
  const TreePoint* tree;
  Index n_points;
  double tolerance;
  Claim* claims;  // in the tree's order

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const Index cell = cells[k];
    const BasisView& basis = cells.basis(cell);
    const CellNodes nodes(cells.grid, cell, basis.size);
    const Bounds box(basis, nodes, tolerance);
    Index stack[33][2] = {{0, n_points}};
    for (int depth = 1; depth > 0;) {
      --depth;
      const Index begin = stack[depth][0], end = stack[depth][1];
      if (begin == end) continue;
      const Index middle = begin + (end - begin) / 2;
      const Vec<3> x = tree[middle].x - nodes.origin;
      const int axis = tree[middle].axis;
      if (x[axis] >= box.lower[axis]) {
        stack[depth][0] = begin;
        stack[depth++][1] = middle;
      }
      if (x[axis] <= box.upper[axis]) {
        stack[depth][0] = middle + 1;
        stack[depth++][1] = end;
      }
      bool in_box = true;
      for (int d = 0; d < 3; ++d) in_box = in_box && x[d] >= box.lower[d] && x[d] <= box.upper[d];
      if (!in_box) continue;
      const double distance = find_nearest(basis, nodes, x, box.rounding).distance;
      if (!(distance <= box.allowed)) continue;
      const double distance_key = distance <= box.rounding ? 0 : 1 + 1e9 * distance / box.allowed;
      Kokkos::atomic_fetch_min(&claims[middle],
                               static_cast<Claim>(distance_key) * distance_unit + cell);
    }
  }
};

// Each point takes the cell of the winning claim, and computes its reference coordinates there.
struct AssignPoints {
  Cells cells;
  const TreePoint* tree;
  const Claim* claims;
  Locations locations;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    if (claims[k] == no_claim) return;
    const auto cell = static_cast<Index>(claims[k] % distance_unit);
    const BasisView& basis = cells.basis(cell);
    const CellNodes nodes(cells.grid, cell, basis.size);
    const double rounding = Bounds(basis, nodes, 0).rounding;
    locations.cells(tree[k].number) = cell;
    locations.distance_keys(tree[k].number) = static_cast<Index>(claims[k] / distance_unit);
    locations.reference(tree[k].number) =
        find_nearest(basis, nodes, tree[k].x - nodes.origin, rounding).reference;
  }
};

struct ClaimNodes {
  Cells cells;
  Claim* claims;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const Index cell = cells[k];
    for (int n = 0; n < cells.basis(cell).size; ++n) {
      Kokkos::atomic_fetch_min(&claims[cells.grid.nodes(cell)[n]], Claim{cell});
    }
  }
};

struct AssignNodes {
  Cells cells;
  const Claim* claims;
  Locations locations;

  KOKKOS_FUNCTION void operator()(GlobalIndex node) const {
    if (claims[node] == no_claim) return;
    const auto cell = static_cast<Index>(claims[node]);
    int n = 0;
    while (cells.grid.nodes(cell)[n] != node) ++n;
    locations.cells(node) = cell;
    locations.reference(node) = clamp(cells.basis(cell), cells.basis(cell).point(n));
  }
};

// The device data that locate_points and locate_nodes both need.
struct Search {
  Search(const GridBase& grid, const std::vector<Index>* list, Index n_points)
      : space(grid.context().space()),
        bases(grid),
        chosen(list != nullptr ? to_device(space, "Cementite::Probes::chosen", *list)
                               : DeviceArray<Index>()),
        n_cells(list != nullptr ? std::ssize(*list) : grid.n_cells()),
        cells{grid.view(), bases.views(), chosen.data()},
        claims(allocate_filled<Claim>(space, "Cementite::Probes::claims", n_points, no_claim)),
        locations{allocate_filled<Index>(space, "Cementite::Probes::cells", n_points, -1),
                  allocate<Vec<3>>(space, "Cementite::Probes::reference", n_points),
                  allocate_filled<Index>(space, "Cementite::Probes::distance_keys", n_points)} {}

  ExecutionSpace space;
  DeviceBases bases;
  DeviceArray<Index> chosen;
  GlobalIndex n_cells;
  Cells cells;
  DeviceArray<Claim> claims;
  Locations locations;
};

}  // namespace

Locations locate_points(const GridBase& grid, const std::vector<Index>* cells,
                        std::span<const double> points, double tolerance) {
  const int dim = grid.dimension();
  const Index n = checked_index(std::ssize(points) / dim, "probes");
  std::vector<TreePoint> sorted(n);
  for (Index k = 0; k < n; ++k) {
    std::copy_n(&points[std::size_t{1} * k * dim], dim, sorted[k].x.components);
    sorted[k].number = k;
  }
  make_tree(sorted);

  const Search search(grid, cells, n);
  const auto tree = to_device(search.space, "Cementite::Probes::tree", sorted);
  for_each(search.space, "Cementite::Probes::claim_points", search.n_cells,
           ClaimPoints{search.cells, tree.data(), n, tolerance, search.claims.data()});
  for_each(search.space, "Cementite::Probes::assign_points", n,
           AssignPoints{search.cells, tree.data(), search.claims.data(), search.locations});
  search.space.fence();  // the kernels read arrays that end here
  return search.locations;
}

Locations locate_nodes(const GridBase& grid, const std::vector<Index>* cells) {
  const Search search(grid, cells, grid.n_nodes());
  for_each(search.space, "Cementite::Probes::claim_nodes", search.n_cells,
           ClaimNodes{search.cells, search.claims.data()});
  for_each(search.space, "Cementite::Probes::assign_nodes", grid.n_nodes(),
           AssignNodes{search.cells, search.claims.data(), search.locations});
  search.space.fence();  // the kernels read arrays that end here
  return search.locations;
}

}  // namespace cementite::detail

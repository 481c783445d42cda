// Numbers the points of a VTU file, either shared between cells or separate for each cell.

#include "cementite/fem/io/vtu/vtk_mesh.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// Caches the interpolation weights at VTK's points for each kind of cell, computed on first use.
class Weights {
 public:
  template <class BasisOf>
  const std::vector<WeightedNode>& at(CellKind kind, const VtkCell& cell, int point,
                                      const BasisOf& basis_of) {
    auto& rows = tables_[static_cast<int>(kind.shape)][static_cast<int>(kind.geometry)];
    if (rows.empty()) rows = vtk_interpolation(cell, basis_of(kind));
    return rows[point];
  }

 private:
  std::vector<std::vector<WeightedNode>> tables_[7][3];
};

const Basis& geometry_of(CellKind kind) { return Basis::of(kind); }

// A point of a cell as one number, which grows along the file's connectivity. None is 0.
constexpr std::uint64_t visit_of(Index cell, int point) {
  return (static_cast<std::uint64_t>(cell) + 1) << 16 | static_cast<std::uint64_t>(point);
}

// Atomically replaces `kept` by `visit`, if it holds no visit or `visit` is the better one.
template <class Better>
void keep_best(std::uint64_t& kept, std::uint64_t visit, Better better) {
  const std::atomic_ref shared(kept);
  std::uint64_t old = shared.load(std::memory_order_relaxed);
  while ((old == 0 || better(visit, old)) &&
         !shared.compare_exchange_weak(old, visit, std::memory_order_relaxed)) {
  }
}

BulkVector<std::uint64_t> no_visits(Index size) {
  BulkVector<std::uint64_t> visits(size);
  for_chunks(size, [&](Index begin, Index end) {
    std::fill(visits.begin() + begin, visits.begin() + end, 0);
  });
  return visits;
}

// The `chosen` components of the rows that `row_at` points to. A null row gives zeros.
template <class RowAt>
BulkVector<double> gather_rows(std::size_t n_rows, const RowAt& row_at,
                               const std::vector<int>& chosen) {
  BulkVector<double> result(n_rows * chosen.size());
  for_chunks(static_cast<Index>(n_rows), [&](Index begin, Index end) {
    double* out = result.data() + begin * chosen.size();
    for (Index k = begin; k < end; ++k) {
      const double* row = row_at(k);
      for (const int c : chosen) *out++ = c < 0 || row == nullptr ? 0 : row[c];
    }
  });
  return result;
}

}  // namespace

BulkVector<double> take_components(std::span<const double> values, int width,
                                   const std::vector<int>& chosen) {
  return gather_rows(
      values.size() / width, [&](std::size_t row) { return &values[row * width]; }, chosen);
}

BulkVector<Index> HostNumbering::node_table(int first, int count) const {
  const std::size_t width = count;
  BulkVector<Index> table(cell_positions.size() * width);
  for_chunks(static_cast<Index>(cell_positions.size()), [&](Index begin, Index end) {
    for (Index cell = begin; cell < end; ++cell)
      std::copy_n(nodes(cell) + first, width, table.data() + cell * width);
  });
  return table;
}

bool VtkMesh::needs_numbers(const VtkLayout& layout, const std::vector<CellKind>& kinds) {
  return layout.shared && std::any_of(kinds.begin(), kinds.end(), [&](CellKind kind) {
           return vtk_cell(kind.shape, layout).basis->size() != n_nodes(kind);
         });
}

VtkMesh::VtkMesh(MeshData mesh, const VtkLayout& layout, const CellTable& numbers)
    : mesh_(std::move(mesh)), nodes_(cell_table(mesh_)) {
  const Index n_cells = mesh_.n_cells();
  cells_.ends.resize(n_cells);
  cells_.types.resize(n_cells);
  std::int64_t size = 0;
  for (Index cell = 0; cell < n_cells; ++cell) {
    const Shape shape = mesh_.kind(cell).shape;
    VtkCell& vtk = shapes_[static_cast<int>(shape)];
    if (vtk.nodes.empty()) vtk = vtk_cell(shape, layout);
    size += std::ssize(vtk.nodes);
    cells_.ends[cell] = size;
    cells_.types[cell] = vtk.type;
  }
  if (!layout.shared && size > std::numeric_limits<Index>::max()) {
    throw InputError(text("the VTU file would have ", size, " points, and holds at most ",
                          std::numeric_limits<Index>::max(), "; write fields of a lower order"));
  }
  cells_.connectivity.resize(size);
  if (layout.shared) {
    share_points(numbers.nodes.empty() ? nodes_ : numbers);
  } else {
    separate_points();
  }
  if (!layout.shared || !numbers.nodes.empty()) find_point_ids();
}

CellGeometry VtkMesh::geometry() const {
  CellGeometry least = CellGeometry::linear;
  for (const CellKind kind : mesh_.kinds) {
    if (n_nodes(kind) > n_nodes({kind.shape, CellGeometry::serendipity}))
      return CellGeometry::quadratic;
    if (kind.geometry != CellGeometry::linear) least = CellGeometry::serendipity;
  }
  return least;
}

void VtkMesh::find_point_ids() {
  point_ids_.resize(n_points());
  for_chunks(static_cast<Index>(n_points()), [&](Index begin, Index end) {
    Weights weights;
    for (Index p = begin; p < end; ++p) {
      const auto [cell, point] = origins_[p];
      const auto& row = weights.at(mesh_.kind(cell), vtk_cell_of(cell), point, geometry_of);
      point_ids_[p] = row.size() == 1 ? nodes_[cell][row[0].node] : -1;
    }
  });
  Index next = mesh_.n_nodes();
  std::vector<bool> seen(next);
  bool repeated = false;
  for (Index& id : point_ids_) {
    if (id < 0) {
      id = next++;
      continue;
    }
    repeated = repeated || seen[id];
    seen[id] = true;
  }
  if (!repeated) point_ids_ = BulkVector<Index>();
}

void VtkMesh::separate_points() {
  // A pyramid written as a collapsed hexahedron repeats its apex, which stays a single point.
  struct Pattern {
    std::vector<int> distinct;  // VTK's points without the repeated ones
    std::vector<Index> places;  // [VTK's point]: its place in `distinct`
  };
  std::array<Pattern, 7> patterns;
  for (std::size_t shape = 0; shape < patterns.size(); ++shape) {
    const std::vector<int>& nodes = shapes_[shape].nodes;
    Pattern& pattern = patterns[shape];
    for (int k = 0; k < std::ssize(nodes); ++k) {
      const auto first = std::ranges::find(nodes, nodes[k]) - nodes.begin();
      pattern.places.push_back(first < k ? pattern.places[first]
                                         : static_cast<Index>(pattern.distinct.size()));
      if (first == k) pattern.distinct.push_back(k);
    }
  }
  const auto pattern_of = [&](Index cell) -> const Pattern& {
    return patterns[static_cast<int>(mesh_.kind(cell).shape)];
  };

  const auto n = static_cast<Index>(n_cells());
  BulkVector<Index> firsts(n);
  Index count = 0;
  for (Index cell = 0; cell < n; ++cell) {
    firsts[cell] = count;
    count += static_cast<Index>(pattern_of(cell).distinct.size());
  }
  origins_.resize(count);
  for_chunks(n, [&](Index begin, Index end) {
    for (Index cell = begin; cell < end; ++cell) {
      Origin* origin = &origins_[firsts[cell]];
      for (const int k : pattern_of(cell).distinct) *origin++ = {cell, k};
      Index* point = points_of(cell);
      for (const Index place : pattern_of(cell).places) *point++ = firsts[cell] + place;
    }
  });
}

// The grid's nodes come first, in the grid's order, each as the last cell around it has it. The
// other points follow in the order of their first visits. Neither depends on the number of threads.
void VtkMesh::share_points(const CellTable& numbers) {
  const auto n = static_cast<Index>(n_cells());
  const auto number_at = [&](Origin at) {
    return numbers[at.cell][vtk_cell_of(at.cell).nodes[at.point]];
  };

  // Until the last loop, the connectivity holds the points' numbers.
  BulkVector<std::uint64_t> first_of_number = no_visits(numbers.n_nodes);
  BulkVector<std::uint64_t> last_of_node = no_visits(mesh_.n_nodes());
  for_chunks(n, [&](Index begin, Index end) {
    Weights weights;
    for (Index cell = begin; cell < end; ++cell) {
      const VtkCell& vtk = vtk_cell_of(cell);
      const CellKind kind = mesh_.kind(cell);
      const std::span<const Index> own_numbers = numbers[cell], own_nodes = nodes_[cell];
      Index* own = points_of(cell);
      for (int k = 0; k < std::ssize(vtk.nodes); ++k) {
        own[k] = own_numbers[vtk.nodes[k]];
        keep_best(first_of_number[own[k]], visit_of(cell, k), std::less());
        const auto& row = weights.at(kind, vtk, k, geometry_of);
        if (row.size() > 1) continue;
        keep_best(last_of_node[own_nodes[row[0].node]], visit_of(cell, k), std::greater());
      }
    }
  });

  origins_.reserve(numbers.n_nodes);
  for (const std::uint64_t visit : last_of_node) {
    if (visit == 0) continue;
    const Origin at{static_cast<Index>((visit >> 16) - 1), static_cast<int>(visit & 0xffff)};
    if (std::exchange(first_of_number[number_at(at)], 0) != 0) origins_.push_back(at);
  }
  const auto others = map_chunks(n, [&](Index begin, Index end) {
    std::vector<Origin> found;
    for (Index cell = begin; cell < end; ++cell) {
      const Index* own = points_of(cell);
      for (int k = 0; k < std::ssize(vtk_cell_of(cell).nodes); ++k) {
        if (first_of_number[own[k]] == visit_of(cell, k)) found.push_back({cell, k});
      }
    }
    return found;
  });
  for (const auto& found : others) origins_.insert(origins_.end(), found.begin(), found.end());

  BulkVector<Index> points(numbers.n_nodes);
  for_chunks(static_cast<Index>(n_points()), [&](Index begin, Index end) {
    for (Index p = begin; p < end; ++p) points[number_at(origins_[p])] = p;
  });
  for_chunks(n, [&](Index begin, Index end) {
    const Index* last = points_of(end);
    for (Index* entry = points_of(begin); entry != last; ++entry) *entry = points[*entry];
  });
}

template <class BasisOf, class ValueAt>
BulkVector<double> VtkMesh::interpolate(const BasisOf& basis_of, const ValueAt& value_at,
                                        const std::vector<int>& chosen) const {
  const std::size_t width = chosen.size();
  BulkVector<double> result(n_points() * width);
  for_chunks(static_cast<Index>(n_points()), [&](Index begin, Index end) {
    Weights weights;
    for (Index p = begin; p < end; ++p) {
      const auto [cell, point] = origins_[p];
      double* out = &result[p * width];
      std::fill_n(out, width, 0.0);
      if (value_at(cell, 0) == nullptr) continue;
      for (const auto& term : weights.at(mesh_.kind(cell), vtk_cell_of(cell), point, basis_of)) {
        const double* value = value_at(cell, term.node);
        for (std::size_t c = 0; c < width; ++c) {
          if (chosen[c] >= 0) out[c] += term.weight * value[chosen[c]];
        }
      }
    }
  });
  return result;
}

BulkVector<double> VtkMesh::from_nodes(std::span<const double> values, int width,
                                       const std::vector<int>& chosen) const {
  const auto value_at = [&](Index cell, int node) {
    return &values[static_cast<std::size_t>(nodes_[cell][node]) * width];
  };
  return interpolate(geometry_of, value_at, chosen);
}

BulkVector<double> VtkMesh::from_dofs(const Field& field, const HostNumbering& numbering,
                                      std::span<const double> u,
                                      const std::vector<int>& chosen) const {
  const auto value_at = [&](Index cell, int k) -> const double* {
    const Index node = numbering.nodes(cell)[field.first_node + k];
    return node < 0 ? nullptr : &u[numbering.first_dofs[node]];
  };
  if (field.order == 0) {
    return gather_rows(
        n_cells(), [&](Index cell) { return value_at(cell, 0); }, chosen);
  }
  const auto basis_of = [&](CellKind kind) -> const Basis& {
    return Basis::of(kind.shape, field.family, field.order);
  };
  return interpolate(basis_of, value_at, chosen);
}

BulkVector<double> VtkMesh::points() const {
  const int dim = mesh_.dimension();
  return from_nodes(mesh_.coordinates, dim, {0, dim > 1 ? 1 : -1, dim > 2 ? 2 : -1});
}

}  // namespace cementite::detail

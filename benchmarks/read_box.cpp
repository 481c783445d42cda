#include "read_box.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::bench {
namespace {

using detail::Triple;

/// Sides 0 to 5 are x = 0, x = 1, y = 0 and so on. Block 6 holds the tetrahedra.
constexpr int solid = 6;

struct Box {
  std::vector<Triple> nodes;
  std::vector<std::array<int, 4>> blocks[solid + 1];  // nodes' tags; a triangle uses three
};

Box make_box(int n) {
  std::mt19937 random(1);
  std::uniform_real_distribution shift(-0.1, 0.1);
  const int stride[] = {1, n + 1, (n + 1) * (n + 1)};
  std::vector<int> tags(static_cast<std::size_t>(stride[2]) * (n + 1));
  std::iota(tags.begin(), tags.end(), 1);
  std::shuffle(tags.begin(), tags.end(), random);
  Box box;
  box.nodes.resize(tags.size());
  for (int node = 0; node < std::ssize(tags); ++node) {
    const int at[] = {node % (n + 1), node / stride[1] % (n + 1), node / stride[2]};
    for (int d = 0; d < 3; ++d) {
      box.nodes[tags[node] - 1][d] = (at[d] + (at[d] % n == 0 ? 0 : shift(random))) / n;
    }
    if (std::ranges::max(at) == n) continue;
    // A tetrahedron for each way along three edges to the cube's far corner.
    int axes[] = {0, 1, 2};
    do {
      const int far = node + stride[0] + stride[1] + stride[2];
      std::array cell{tags[node], tags[node + stride[axes[0]]], tags[far - stride[axes[2]]],
                      tags[far]};
      if (at[axes[2]] == 0) box.blocks[2 * axes[2]].push_back(cell);
      if (at[axes[0]] == n - 1) box.blocks[2 * axes[0] + 1].push_back({cell[1], cell[2], cell[3]});
      if (axes[1] != (axes[0] + 1) % 3) std::swap(cell[0], cell[1]);
      box.blocks[solid].push_back(cell);
    } while (std::next_permutation(axes, axes + 3));
  }
  std::shuffle(box.blocks[solid].begin(), box.blocks[solid].end(), random);
  return box;
}

class MshWriter {
 public:
  MshWriter(const std::filesystem::path& path, bool binary)
      : out_(path, std::ios::binary), binary_(binary) {
    out_.exceptions(std::ios::failbit | std::ios::badbit);
  }

  template <class... Parts>
  void line(const Parts&... parts) {
    buffer_ += detail::text(parts..., '\n');
  }

  /// Each in the width of its type, or as a line of text.
  template <class... Numbers>
  void record(Numbers... numbers) {
    (put(numbers), ...);
    if (!binary_) buffer_.back() = '\n';
    if (buffer_.size() > 1 << 20) flush();
  }

  void end(const char* section) {
    line(binary_ ? "\n" : "", "$End", section);
    flush();
  }

 private:
  template <class Number>
  void put(Number number) {
    if (binary_) {
      buffer_.append(reinterpret_cast<const char*>(&number), sizeof(number));
    } else {
      char digits[32];
      const char* end = std::to_chars(digits, digits + sizeof(digits), number).ptr;
      buffer_.append(digits, end - digits) += ' ';
    }
  }

  void flush() {
    out_ << buffer_ << std::flush;
    buffer_.clear();
  }

  std::ofstream out_;
  bool binary_;
  std::string buffer_;
};

std::size_t n_elements(const Box& box) {
  return box.blocks[solid].size() + solid * box.blocks[0].size();
}

void write_msh2(MshWriter& out, const Box& box, bool binary) {
  out.line("$Nodes\n", box.nodes.size());
  int tag = 0;
  for (const auto& [x, y, z] : box.nodes) out.record(++tag, x, y, z);
  out.end("Nodes");
  out.line("$Elements\n", n_elements(box));
  tag = 0;
  for (int block = 0; block <= solid; ++block) {
    const int type = block == solid ? 4 : 2;
    const auto element = [&](auto... nodes) {
      if (!binary) return out.record(++tag, type, 2, block + 1, block + 1, nodes...);
      out.record(type, 1, 2, ++tag, block + 1, block + 1, nodes...);  // runs of one, as Gmsh's
    };
    for (const auto& [a, b, c, d] : box.blocks[block]) {
      block == solid ? element(a, b, c, d) : element(a, b, c);
    }
  }
  out.end("Elements");
}

void write_msh4(MshWriter& out, const Box& box) {
  using Size = std::uint64_t;
  constexpr Size none = 0, one = 1;
  out.line("$Entities");
  out.record(none, none, Size{solid}, one);
  for (int tag = 1; tag <= solid + 1; ++tag)
    out.record(tag, 0., 0., 0., 1., 1., 1., one, tag, none);
  out.end("Entities");
  out.line("$Nodes");
  const Size n_nodes = box.nodes.size();
  out.record(one, n_nodes, one, n_nodes);
  out.record(3, solid + 1, 0, n_nodes);
  for (Size tag = 1; tag <= n_nodes; ++tag) out.record(tag);
  for (const auto& [x, y, z] : box.nodes) out.record(x, y, z);
  out.end("Nodes");
  out.line("$Elements");
  out.record(Size{solid + 1}, n_elements(box), one, n_elements(box));
  Size tag = 0;
  const auto element = [&](auto... nodes) { out.record(++tag, static_cast<Size>(nodes)...); };
  for (int block = 0; block <= solid; ++block) {
    out.record(block == solid ? 3 : 2, block + 1, block == solid ? 4 : 2, box.blocks[block].size());
    for (const auto& [a, b, c, d] : box.blocks[block]) {
      block == solid ? element(a, b, c, d) : element(a, b, c);
    }
  }
  out.end("Elements");
}

void require(bool holds, const char* what) {
  if (!holds) throw Error(detail::text("the mesh that was read has the wrong ", what));
}

}  // namespace

void write_box(const std::filesystem::path& path, int n, MshFormat format) {
  MshWriter out(path, format.binary);
  out.line("$MeshFormat\n", format.old ? "2.2 " : "4.1 ", format.binary ? 1 : 0, " 8");
  if (format.binary) out.record(1);
  out.end("MeshFormat");
  format.old ? write_msh2(out, make_box(n), format.binary) : write_msh4(out, make_box(n));
}

void check_box(const MeshData& mesh, int n) {
  require(mesh.n_cells() == n_tetrahedra(n) && mesh.n_nodes() == (n + 1) * (n + 1) * (n + 1) &&
              std::ssize(mesh.cell_sets.at("#7")) == mesh.n_cells(),
          "counts");
  const auto x = [&](std::size_t cell, int vertex, int d) {
    return mesh.coordinates[std::size_t{3} * mesh.cells[4 * cell + vertex] + d];
  };
  double volume = 0;
  Triple moment{};
  for (Index cell = 0, end = mesh.n_cells(); cell < end; ++cell) {
    Triple edges[3];
    for (int k = 0; k < 9; ++k) edges[k / 3][k % 3] = x(cell, k / 3 + 1, k % 3) - x(cell, 0, k % 3);
    const double size =
        detail::dot_product(detail::cross_product(edges[0], edges[1]), edges[2]) / 6;
    volume += size;
    for (int d = 0; d < 3; ++d) {
      moment[d] += size * (x(cell, 0, d) + (edges[0][d] + edges[1][d] + edges[2][d]) / 4);
    }
  }
  require(std::abs(volume - 1) < 1e-9, "volume");
  for (const double centre : moment) require(std::abs(centre - 0.5) < 1e-9, "centroid");
  constexpr ReferenceShape shape = reference_shape(Shape::tetrahedron);
  for (int side = 0; side < solid; ++side) {
    const auto& facets = mesh.facet_sets.at(detail::text('#', side + 1));
    require(std::ssize(facets) == 2 * n * n, "number of facets");
    for (const auto& [cell, facet] : facets) {
      for (int v = 0; v < 3; ++v) {
        require(x(cell, shape.facets[facet].vertices[v], side / 2) == side % 2, "facets");
      }
    }
  }
}

}  // namespace cementite::bench

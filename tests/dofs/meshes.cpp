#include "dofs/meshes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace cementite::test {
namespace {

std::vector<Index> random_order(std::size_t size, std::mt19937& random) {
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

// A symmetry of the shape that keeps its orientation, as a permutation of its vertices.
std::vector<Index> random_turn(const ReferenceShape& shape, std::mt19937& random) {
  if (shape.n_vertices == 5 || shape.n_vertices == 6) {
    // A pyramid turns about its axis; a wedge may also be turned over.
    const std::vector<std::vector<Index>> turns =
        shape.n_vertices == 5
            ? std::vector<std::vector<Index>>{{0, 1, 2, 3, 4}, {1, 3, 0, 2, 4}, {3, 2, 1, 0, 4}}
            : std::vector<std::vector<Index>>{
                  {0, 1, 2, 3, 4, 5}, {1, 2, 0, 4, 5, 3}, {3, 5, 4, 0, 2, 1}};
    return turns[random() % turns.size()];
  }
  auto order = random_order(shape.simplex ? shape.n_vertices : shape.dim, random);
  bool mirrored = false;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) mirrored = mirrored != (order[j] > order[i]);
  }
  if (shape.simplex) {
    if (mirrored) std::swap(order[0], order[1]);
    return order;
  }
  int signs[3] = {};
  for (int d = 0; d < shape.dim; ++d) {
    const bool flip = d + 1 < shape.dim ? random() % 2 == 0 : mirrored;
    mirrored = mirrored != flip;
    signs[d] = flip ? -1 : 1;
  }
  std::vector<Index> turn;
  for (int v = 0; v < shape.n_vertices; ++v) {
    for (int w = 0; w < shape.n_vertices; ++w) {
      int d = 0;
      while (d < shape.dim && shape.vertices[w][d] == signs[d] * shape.vertices[v][order[d]]) ++d;
      if (d == shape.dim) turn.push_back(w);
    }
  }
  return turn;
}

}  // namespace

MeshData distorted(MeshData mesh, double distance) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> step(-distance, distance);
  for (double& x : mesh.coordinates) x += step(random);
  return mesh;
}

MeshData scrambled(const MeshData& mesh) {
  std::mt19937 random(2);
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  const auto numbers = random_order(mesh.coordinates.size() / shape.dim, random);
  MeshData result;
  result.kinds = mesh.kinds;
  result.coordinates.resize(mesh.coordinates.size());
  for (std::size_t k = 0; k < mesh.coordinates.size(); ++k) {
    result.coordinates[numbers[k / shape.dim] * shape.dim + k % shape.dim] = mesh.coordinates[k];
  }
  for (const Index cell : random_order(mesh.cells.size() / shape.n_vertices, random)) {
    for (const Index v : random_turn(shape, random)) {
      result.cells.push_back(numbers[mesh.cells[cell * shape.n_vertices + v]]);
    }
  }
  return result;
}

MeshData fan(Shape shape, Index n_cells) {
  const bool solid = shape == Shape::tetrahedron;
  const Index hub = n_cells;
  MeshData mesh;
  mesh.kinds = {shape};
  for (Index k = 0; k < n_cells; ++k) {
    const double angle = 2 * std::numbers::pi * k / n_cells;
    mesh.coordinates.insert(mesh.coordinates.end(), {std::cos(angle), std::sin(angle)});
    mesh.cells.insert(mesh.cells.end(), {hub, k, (k + 1) % n_cells});
    if (solid) {
      mesh.coordinates.push_back(0.5);
      mesh.cells.push_back(hub + 1);
    }
  }
  mesh.coordinates.insert(mesh.coordinates.end(), {0, 0});
  if (solid) mesh.coordinates.insert(mesh.coordinates.end(), {0, 0, 0, 1});
  return mesh;
}

}  // namespace cementite::test

#pragma once

#include "cementite/fem/grid/grid.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// [0, 3] x [0, 1]: two squares, and beyond the seam at x = 2 two triangles.
inline GridBase mixed_strip() {
  MeshData mesh;
  mesh.kinds = {Shape::quadrilateral, Shape::quadrilateral, Shape::triangle, Shape::triangle};
  mesh.coordinates = {0, 0, 1, 0, 2, 0, 3, 0, 0, 1, 1, 1, 2, 1, 3, 1};
  mesh.cells = {0, 1, 5, 4, 1, 2, 6, 5, 2, 3, 6, 3, 7, 6};
  mesh.cell_sets = {{"squares", {0, 1}}, {"triangles", {2, 3}}};
  mesh.facet_sets = {{"left", {{0, 3}}},
                     {"seam", {{1, 1}}},
                     {"right", {{3, 0}}},
                     {"bottom", {{0, 0}, {1, 0}, {2, 0}}},
                     {"top", {{0, 2}, {1, 2}, {3, 1}}}};
  return {context(), mesh};
}

}  // namespace cementite::test

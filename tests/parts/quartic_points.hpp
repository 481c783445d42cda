#pragma once

// The point data of data/checkpoint-v1-keast.ckpt. Release 0.1.0, whose default rule on quadratic
// tetrahedra was Keast's, wrote that file with `write_quartic_points`.

#include <cementite.hpp>

namespace cementite::test {

/// A value that says where it belongs, and that cannot be interpolated.
struct Mark {
  Vec<3> position;
  Index cell;
  int point;
};

struct MarkAt {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Mark operator()(const Cell&, const Point& qp) const {
    return {qp.position(), static_cast<Index>(qp.position()[0]), qp.index()};
  }
};

using QuadraticDofs = DofHandler<Grid<AnyCell<3>>, AnyInterpolation<1>>;
using PositiveQuartic = QuadratureRule<4, QuadratureFamily::witherden_vincent>;

/// Three separate tetrahedra, and perhaps a hexahedron, whose points outnumber theirs.
inline QuadraticDofs separate_cells(const Context& context, bool with_hexahedron) {
  MeshData mesh;
  for (const double x : {0, 1, 2}) {
    mesh.kinds.emplace_back(Shape::tetrahedron);
    mesh.coordinates.insert(mesh.coordinates.end(), {x, 0, 0, x + 0.5, 0, 0, x, 1 + x, 0, x, 0, 1});
  }
  if (with_hexahedron) {
    mesh.kinds.emplace_back(Shape::hexahedron);
    for (const double z : {0, 1}) {
      mesh.coordinates.insert(mesh.coordinates.end(), {3, 0, z, 4, 0, z, 4, 1, z, 3, 1, z});
    }
  }
  for (Index node = 0; node < std::ssize(mesh.coordinates) / 3; ++node) mesh.cells.push_back(node);
  return QuadraticDofs(Grid<AnyCell<3>>(context, mesh), {"u", {Family::lagrange, 2}});
}

inline void write_quartic_points(const Context& context, const std::filesystem::path& path) {
  Checkpoint checkpoint(context);
  for (const bool mixed : {false, true}) {
    const QuadraticDofs dofs = separate_cells(context, mixed);
    PointData<Mark> by_default(Assembler{dofs});
    PointData<Mark> chosen(Assembler(dofs, PositiveQuartic{}));
    by_default.fill(dofs, MarkAt{});
    chosen.fill(dofs, MarkAt{});
    checkpoint.add(mixed ? "mixed, default" : "default", by_default);
    checkpoint.add(mixed ? "mixed, chosen" : "chosen", chosen);
  }
  checkpoint.write(path);
}

}  // namespace cementite::test

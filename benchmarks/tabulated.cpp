// The cells that real meshes hold: curved ones, and wedges.

#include "elasticity.hpp"
#include "reassembly.hpp"

namespace benchmark {

void run_tabulated(const Bench& bench) {
  // A rule of order 3 is the lowest under which a linear field leaves no residual.
  const auto run = [&](const Case& cube, CellKind kind, auto field, const auto& routine) {
    reassemble<AnyCell<3>>(bench, cube, {"symmetric"}, field,
                           CustomQuadrature{{kind.shape, quadrature_points(kind.shape, 3)}},
                           routine, kind);
    reassemble<AnyCell<3>>(bench, cube, {"symmetric, default rule"}, field, DefaultQuadrature{},
                           routine, kind);
  };
  using Scalar = AnyInterpolation<1>;
  using Solid = AnyInterpolation<3>;
  const CellKind tet10{Shape::tetrahedron, CellGeometry::quadratic};
  const CellKind hex20{Shape::hexahedron, CellGeometry::serendipity};
  run({"tet10", 70}, tet10, Scalar{Family::lagrange, 2}, SymmetricHeat{});
  run({"hex20", 56}, hex20, Scalar{Family::serendipity, 2}, SymmetricHeat{});
  run({"wedge6", 128}, Shape::wedge, Scalar{Family::lagrange, 1}, SymmetricHeat{});
  run({"tet10-elasticity", 48}, tet10, Solid{Family::lagrange, 2}, SymmetricElasticity{});

  // As a user writes them, with nothing declared.
  const Variant plain{"general, default rule"};
  reassemble<AnyCell<3>>(bench, {"tet10-elasticity", 48}, plain, Solid{Family::lagrange, 2},
                         DefaultQuadrature{}, Elasticity{}, tet10);
  reassemble<AnyCell<3>>(bench, {"hex20-elasticity", 48}, plain, Solid{Family::serendipity, 2},
                         DefaultQuadrature{}, Elasticity{}, hex20);
}

}  // namespace benchmark

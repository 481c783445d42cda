// The kernel that serves curved cells, wedges, and all else that has none of its own.

#include "elasticity.hpp"
#include "reassembly.hpp"

namespace benchmark {

// Each rule is the lowest under which a linear field leaves no residual.
void run_tabulated(const Bench& bench) {
  const auto run = [&](const Case& cube, CellKind kind, auto field, int rule, const auto& routine) {
    reassemble<AnyCell<3>>(bench, cube, {"symmetric"}, field,
                           CustomQuadrature{{kind.shape, quadrature_points(kind.shape, rule)}},
                           routine, kind);
  };
  using Scalar = AnyInterpolation<1>;
  const CellKind tet10{Shape::tetrahedron, CellGeometry::quadratic};
  run({"tet10", 70}, tet10, Scalar{Family::lagrange, 2}, 3, SymmetricHeat{});
  run({"hex20", 56}, {Shape::hexahedron, CellGeometry::serendipity}, Scalar{Family::serendipity, 2},
      3, SymmetricHeat{});
  run({"wedge6", 128}, Shape::wedge, Scalar{Family::lagrange, 1}, 3, SymmetricHeat{});
  run({"tet10-elasticity", 48}, tet10, AnyInterpolation<3>{Family::lagrange, 2}, 3,
      SymmetricElasticity{});
}

}  // namespace benchmark

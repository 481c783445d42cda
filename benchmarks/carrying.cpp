// Routines that carry values through their loops. Each carries what leaves K and f those of the
// plain routine, so that the same checks hold.

#include "elasticity.hpp"
#include "reassembly.hpp"

namespace benchmark {
namespace {

enum class Carry { row_sums, reduction, counter };

template <class Point, class Test>
KOKKOS_INLINE_FUNCTION double scalar_value(const Point& qp, const Test& i) {
  return dot(Vec<3>{1, 1, 1}, qp.shape_value(i));
}

template <Carry What>
struct CarryingElasticity : Elasticity {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      double dV = qp.dV();
      if constexpr (What == Carry::reduction) {  // as for the length of SUPG
        double three = 0;
        for (auto i : cell.test_functions()) three += scalar_value(qp, i);
        dV *= three / 3;
      }
      double values[30];  // as for B-bar
      int a = 0;
      if constexpr (What == Carry::counter) {
        for (auto i : cell.test_functions()) values[a++] = scalar_value(qp, i);
        a = 0;
      }
      for (auto i : cell.test_functions()) {
        const double w = What == Carry::counter ? dV * (1 + values[a++] - scalar_value(qp, i)) : dV;
        const auto stress = lambda * w * qp.shape_divergence(i) * identity<3>() +
                            2 * mu * w * qp.shape_symmetric_gradient(i);
        double row = 0;  // as for a lumped mass
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += ddot(stress, qp.shape_gradient(j));
          row += dot(force, qp.shape_value(i)) * dot(force, qp.shape_value(j));
        }
        fe(i) += (What == Carry::row_sums ? row : dot(force, qp.shape_value(i))) * w;
      }
    }
  }
};

}  // namespace

void run_carrying(const Bench& bench) {
  const auto run = [&](const Variant& variant, const auto& routine) {
    reassemble<AnyCell<3>>(bench, {"tet10-elasticity", 48}, variant, Lagrange<2, 3>{},
                           DefaultQuadrature{}, routine,
                           {Shape::tetrahedron, CellGeometry::quadratic});
  };
  run({"carries row sums"}, CarryingElasticity<Carry::row_sums>{});
  run({"carries a reduction"}, CarryingElasticity<Carry::reduction>{});
  run({"carries a counter"}, CarryingElasticity<Carry::counter>{});
}

}  // namespace benchmark

// The manual's residual estimator, which an interface assembler computes.

#include "estimate/diffusion.hpp"
#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

struct FluxJump {
  FieldView<> u;

  template <class Interface, class Vector>
  KOKKOS_FUNCTION void operator()(const Interface& facet, Vector& fe) const {
    double length = 0;
    for (const auto& qp : facet.quadrature_points()) length += qp.dV();
    for (const auto& qp : facet.quadrature_points()) {
      const double jump = dot(qp.function_gradient_jump(u), qp.normal());
      for (auto i : facet.test_functions())
        fe(i) += length * jump * jump * qp.shape_value_average(i) * qp.dV();
    }
  }
};

struct ValueOf {
  VectorView<const double> values;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_value(values);
  }
};

CellData<double> kelly(const DofHandler<Grid<AnyCell<2>>, Lagrange<1>>& dh,
                       const Vector<double>& u) {
  const DofHandler cells(dh.grid(), Field{"squared", DiscontinuousLagrange<0>{}});
  auto jumps = allocate_vector(cells);
  InterfaceAssembler(cells, QuadratureRule<2>{}).assemble(FluxJump{{dh, u, "u"}}, jumps);
  const CellData<double> squared = average_by_cell(cells, ValueOf{jumps.view()});
  return squared;
}

// The gradient of |x| jumps by 2 along x = 0 alone, so a facet of length h there adds 4 h².
TEST(ResidualOnParts, SumsTheJumpsAcrossHangingFacets) {
  on_parts(3, [](const Context& parts) {
    const Grid<AnyCell<2>> coarse(generate_grid(parts, Shape::quadrilateral, {4}));
    std::vector<Mark> marks;
    const MeshData mesh = coarse.to_host();
    for (const auto& nodes : nodes_by_cell(mesh))
      marks.push_back(mesh.coordinates[2 * nodes[0]] > -0.1 ? Mark::refine : Mark::keep);
    for (const bool hanging : {false, true}) {
      const DofHandler dh(hanging ? adapt(coarse, CellData<Mark>(coarse, marks)) : coarse,
                          Field{"u", Lagrange<1>{}});
      auto u = allocate_vector(dh);
      interpolate(
          dh, "u", [](const Vec<2>& x) { return std::abs(x[0]); }, u);
      const CellData<double> squared = kelly(dh, u);
      EXPECT_NEAR(sum(squared), hanging ? 8 * 0.25 : 4 * 1.0, 1e-12);
      EXPECT_NEAR(maximum(squared), hanging ? 0.25 : 0.5, 1e-12);
    }
  });
}

}  // namespace
}  // namespace cementite::test

// Routines made from an energy or a residual, against hand-written ones and finite differences.

#include <cementite.hpp>

#include "../../examples/hyperelasticity/neo_hooke.hpp"
#include "dofs/mixed_strip.hpp"
#include "linalg/matrices.hpp"
#include "support/any.hpp"

namespace cementite::test {
namespace {

// A displacement u and a scalar p. The values and the gradients of both meet.
struct CoupledEnergy {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& at) const {
    const auto strain = at.symmetric_gradient();
    const auto p = at.value(field<1>);
    return exp(p) * ddot(strain, strain) + p * at.divergence() +
           sin(qp.position()[0] + dot(at.value(), at.gradient(field<1>)));
  }
};

// That energy's derivative by hand, and a convection term, which no energy has.
struct CoupledResidual {
  double convection;

  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& at,
                                  Load& fe) const {
    const auto strain = at.symmetric_gradient();
    const auto u = at.value();
    const auto p = at.value(field<1>);
    const auto wave = cos(qp.position()[0] + dot(u, at.gradient(field<1>)));
    const auto stress = 2 * exp(p) * strain;
    const auto force = wave * at.gradient(field<1>) + convection * dot(at.gradient(), u);
    const auto source = exp(p) * ddot(strain, strain) + at.divergence();
    for (auto v : cell.test_functions(field<0>)) {
      fe(v) += (ddot(stress, qp.shape_gradient(v)) + dot(force, qp.shape_value(v))) * qp.dV();
      fe(v) -= -p * qp.shape_divergence(v) * qp.dV();
    }
    for (auto q : cell.test_functions(field<1>)) {
      fe(q) += (source * qp.shape_value(q) + wave * dot(u, qp.shape_gradient(q))) * qp.dV();
      fe(q) -= convection * qp.shape_value(q) * qp.dV();  // a plain number
    }
  }
};

// Plastic shear out of the plane, in the second field. The modulus and the yield stress are 1, and
// the hardening 1/3.
struct Shear {
  struct State {
    Vec<2> plastic;
    double kappa;
    int updates;
  };

  PointDataView<State> states;

  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& at,
                                  Load& fe) const {
    const State old = states.committed(qp);
    const auto trial = at.gradient(field<1>) - old.plastic;
    const auto step = max(0.75 * (norm(trial) - 1 - old.kappa / 3), 0);
    const auto flow = trial * (step / norm(trial));
    states.store(qp, {old.plastic + value_of(flow), old.kappa + value_of(step), old.updates + 1});
    for (auto q : cell.test_functions(field<1>)) {
      fe(q) += dot(trial - flow, qp.shape_gradient(q)) * qp.dV();
    }
  }
};

struct NeoHookeByHand {
  NeoHooke material;
  VectorView<const double> u;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const Tensor<2> F = identity<2>() + qp.function_gradient(u);
      const Tensor<2> G = transpose(inverse(F));
      const double J = det(F);
      const double a = material.lambda * J * (2 * J - 1);
      const double b = material.lambda * J * (J - 1) - material.mu;
      for (auto i : cell.test_functions()) {
        const Tensor<2> dF = qp.shape_gradient(i);
        const Tensor<2> dP =
            material.mu * dF + a * ddot(G, dF) * G - b * dot(G, dot(transpose(dF), G));
        fe(i) += ddot(material.mu * F + b * G, dF) * qp.dV();
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(dP, qp.shape_gradient(j)) * qp.dV();
      }
    }
  }
};

Vector<double> noise(const DofHandlerBase& dh, unsigned seed, double size) {
  Vector<double> x(dh.map(), random_values(dh.ndofs(), seed));
  axpby(0, x, size, x);
  return x;
}

Vector<double> times(const CsrMatrix<double>& K, const Vector<double>& x) {
  Vector<double> y(x.map());
  K.apply(x, y);
  return y;
}

/// Relative to `expected`.
double gap(Vector<double> found, const Vector<double>& expected) {
  axpby(-1, expected, 1, found);
  return norm(found) / norm(expected);
}

struct System {
  explicit System(const DofHandlerBase& dh) : K(allocate_matrix(dh)), r(allocate_vector(dh)) {}

  /// With each cell spread over lanes as on a GPU, so that the routine runs on it several times.
  template <class Cells, class Routine>
  void assemble_in_lanes(const Cells& cells, const Routine& routine) {
    detail::AssemblerAccess::run<detail::Output::both, true>(cells, routine, &K, &r, true);
  }

  CsrMatrix<double> K;
  Vector<double> r;
};

void expect_equal(const System& found, const System& expected, const Vector<double>& direction) {
  EXPECT_LT(gap(found.r, expected.r), 1e-13);
  EXPECT_LT(gap(times(found.K, direction), times(expected.K, direction)), 1e-13);
}

constexpr double h = 1e-6;

/// Calls `evaluate` with u moved by h times the direction, forward and back.
template <class Evaluate>
auto on_both_sides(Vector<double>& u, const Vector<double>& direction, const Evaluate& evaluate) {
  const auto start = u;
  axpby(h, direction, 1, u);
  auto ahead = evaluate();
  axpby(-2 * h, direction, 1, u);
  auto behind = evaluate();
  u = start;
  return std::pair(std::move(ahead), std::move(behind));
}

template <class Residual>
void expect_tangent(const CsrMatrix<double>& K, Vector<double>& u, const Vector<double>& direction,
                    const Residual& residual) {
  auto [slope, behind] = on_both_sides(u, direction, residual);
  axpby(-0.5 / h, behind, 0.5 / h, slope);
  EXPECT_LT(gap(times(K, direction), slope), 1e-8);
}

// Both grids cover [0, 3] x [0, 1].
struct Compiled {
  static auto dofs() {
    return DofHandler(generate_grid<Triangle>(context(), {3, 2}, {0, 0}, {3, 1}),
                      Field{"u", Lagrange<2, 2>{}}, Field{"p", Lagrange<1>{}});
  }
};

struct Shared {
  static auto dofs() {
    return AnyDofs<2, 2, 1>(Grid<AnyCell<2>>(mixed_strip()), {"u", {Family::lagrange, 2}},
                            {"p", {Family::lagrange, 1}});
  }
};

template <class Kernel>
class Automatic : public testing::Test {};
using Kernels = testing::Types<Compiled, Shared>;
TYPED_TEST_SUITE(Automatic, Kernels);

TYPED_TEST(Automatic, TheTangentOfAResidualIsItsDerivative) {
  const auto dh = TypeParam::dofs();
  const Assembler cells(dh);
  auto u = noise(dh, 1, 0.2);
  const auto direction = noise(dh, 2, 1);
  const auto routine = from_residual(CoupledResidual{3}, u);
  const auto residual = [&] {
    auto r = allocate_vector(dh);
    cells.assemble(routine, r);
    return r;
  };
  System whole(dh), lanes(dh);
  cells.assemble(routine, whole.K, whole.r);
  EXPECT_LT(gap(residual(), whole.r), 1e-13);
  expect_tangent(whole.K, u, direction, residual);
  lanes.assemble_in_lanes(cells, routine);
  expect_equal(lanes, whole, direction);
}

TYPED_TEST(Automatic, AnEnergyGivesWhatItsHandWrittenDerivativeDoes) {
  const auto dh = TypeParam::dofs();
  const Assembler cells(dh);
  auto u = noise(dh, 1, 0.2);
  const auto direction = noise(dh, 2, 1);
  System expected(dh), found(dh), lanes(dh);
  cells.assemble(from_residual(CoupledResidual{0}, u), expected.K, expected.r);
  const auto routine = from_energy(CoupledEnergy{}, u);
  cells.assemble(routine, found.K, found.r);
  expect_equal(found, expected, direction);
  lanes.assemble_in_lanes(cells, routine);
  expect_equal(lanes, expected, direction);
  auto r = allocate_vector(dh);
  cells.assemble(routine, r);
  EXPECT_LT(gap(r, expected.r), 1e-13);

  const auto [ahead, behind] =
      on_both_sides(u, direction, [&] { return integrate(dh, integrand_of(CoupledEnergy{}, u)); });
  EXPECT_NEAR((ahead - behind) / (2 * h) / dot(r, direction), 1, 1e-7);
}

TYPED_TEST(Automatic, PointStateMovesOnlyWithACommit) {
  const auto dh = TypeParam::dofs();
  const Assembler cells(dh, QuadratureRule<2>{});
  PointData<Shear::State> states(cells);
  auto u = allocate_vector(dh), unit = allocate_vector(dh);
  interpolate(
      dh, "p", [](const Vec<2>& x) { return 0.6 * x[0] + 0.8 * x[1]; }, unit);
  const auto routine = from_residual(Shear{states.view()}, u);
  System system(dh);
  const auto residual = [&] {
    system.assemble_in_lanes(cells, routine);
    return system.r;
  };
  // Under a uniform shear, the stress and the modulus are known. The area is 3.
  const auto expect_shear = [&](double strain, double stress, double modulus) {
    SCOPED_TRACE(strain);
    axpby(strain, unit, 0, u);
    EXPECT_NEAR(dot(residual(), unit), 3 * stress, 1e-12);
    EXPECT_NEAR(dot(times(system.K, unit), unit), 3 * modulus, 1e-12);
  };
  const auto expect_stored = [&](double kappa, int updates) {
    const auto stored = states.to_host();
    for (Index cell = 0; cell < dh.grid().n_cells(); ++cell) {
      for (int q = 0; q < 3; ++q) {  // a triangle has no more
        EXPECT_NEAR(stored[cell * states.n_points() + q].kappa, kappa, 1e-13);
        EXPECT_EQ(stored[cell * states.n_points() + q].updates, updates);
      }
    }
  };
  expect_shear(9, 3, 0.25);
  expect_shear(0.5, 0.5, 1);  // as if that had never been
  expect_shear(5, 2, 0.25);
  expect_stored(3, 1);
  states.commit();
  expect_shear(13, 4, 0.25);
  expect_stored(9, 2);
  states.roll_back();
  expect_stored(3, 1);
  states.commit();
  expect_shear(4, 1, 1);  // unloaded, with the plastic strain of the first commit

  axpby(7, unit, 0, u);
  axpby(1, noise(dh, 1, 0.2), 1, u);
  residual();
  const auto K = system.K;
  expect_tangent(K, u, noise(dh, 2, 1), residual);
}

TEST(AutomaticTangent, HoldsOnFacets) {
  const auto dh = Shared::dofs();
  const FacetAssembler top(dh, "top");
  auto u = noise(dh, 1, 0.2);
  System system(dh);
  const auto residual = [&] {
    top.assemble(from_residual(CoupledResidual{3}, u), system.K, system.r);
    return system.r;
  };
  residual();
  const auto K = system.K;
  expect_tangent(K, u, noise(dh, 2, 1), residual);
}

// One field on a small element, which a GPU gives another kernel.
TEST(AutomaticTangent, OfNeoHookeIsTheHandWrittenOne) {
  const DofHandler dh(
      generate_grid<Quadrilateral>(context(), {4, 3}, {0, 0}, {4, 1}, {3, 4}, {-1, 2}),
      Field{"u", Lagrange<1, 2>{}});
  const Assembler cells(dh);
  const auto u = noise(dh, 1, 0.1);
  const NeoHooke rubber{1.2, 0.8};
  System expected(dh), found(dh);
  cells.assemble(NeoHookeByHand{rubber, u.view()}, expected.K, expected.r);
  found.assemble_in_lanes(cells, from_energy(rubber, u));
  expect_equal(found, expected, noise(dh, 2, 1));
}

// A GPU's duals divide in a way of their own.
struct Divide {
  VectorView<double> x;

  KOKKOS_FUNCTION void operator()(Index k) const {
    x[k] = (1 / detail::as_variables(x[k])).value();
  }
};

TEST(Automatic, DualsDivideAsNumbersDo) {
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> values = {3, -0.7, 1e-300, 1e300, 0, -0.0, infinity, std::nan("")};
  const DofHandler dh(generate_grid<Line>(context(), {7}), Field{"u", Lagrange<1>{}});
  Vector<double> x(dh.map(), values);
  Kokkos::parallel_for(Kokkos::RangePolicy<ExecutionSpace>(context().space(), 0, 8),
                       Divide{x.view()});
  const auto found = x.to_host();
  for (int k = 0; k < 7; ++k) EXPECT_DOUBLE_EQ(found[k], 1 / values[k]) << values[k];
  EXPECT_TRUE(std::isnan(found[7]));
}

}  // namespace
}  // namespace cementite::test

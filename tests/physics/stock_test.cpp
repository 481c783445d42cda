// The stock physics and the check of supports, on problems that the elements solve exactly. All of
// them run on tabulated elements, so each routine compiles to one kernel.

#include <cementite.hpp>
#include <cmath>
#include <numbers>

#include "support/test.hpp"

namespace cementite::test {
namespace {

using AnyPlane = Grid<AnyCell<2>>;
const SolverOptions exactly{.solver = Solver::direct};

// [0, 2] x [0, 1]
AnyPlane strip() {
  return AnyPlane(generate_grid(context(), Shape::quadrilateral, {4, 2}, {0, 0}, {2, 1}));
}

TEST(StockPhysics, HeatCrossesTwoLayersAndLeavesByConvection) {
  AnyPlane grid = strip();
  grid.add_cell_set("outer", [](const Vec<2>& x) { return x[0] >= 1; });
  CellData<double> k(grid, 2);
  k.set("outer", 4);
  const physics::Depth sheet{.thickness = 0.1};
  const DofHandler dh(grid, Field{"u", Lagrange<1>{}});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(physics::Conduction{.conductivity = k, .depth = sheet}, K, f);
  FacetAssembler(dh, "left").add(physics::Inflow{8, sheet}, f);
  EXPECT_NEAR(sum(f), 0.8, 1e-14);

  CsrMatrix<double> H(K.pattern());
  FacetAssembler(dh, "right")
      .add(physics::Convection{.transfer = 16, .ambient = 20, .depth = sheet}, H, f);
  physics::add_lumped(H, K);
  const auto u = solve(K, f, exactly);
  EXPECT_NEAR(minimum(u), 20 + 8.0 / 16, 1e-11);
  EXPECT_NEAR(maximum(u), 20 + 8.0 / 16 + 8.0 / 4 + 8.0 / 2, 1e-11);
  const Vec<3> flux = integrate(dh, integrand_of(physics::HeatFlux{k}, u));
  EXPECT_NEAR(norm(flux - Vec<3>{2 * 8, 0, 0}), 0, 1e-10);

  const DofHandler other(grid, Field{"u", Lagrange<2>{}});
  expect_error<InputError>([&] { physics::add_lumped(allocate_matrix(other), K); },
                           {"another sparsity pattern"});
}

TEST(StockPhysics, ALineInFloatIsARevolvedDisc) {
  const Grid<AnyCell<1>> radius(generate_grid(context(), Shape::line, {3}, {0}, {2}));
  const DofHandler dh(radius, Field{"u", Lagrange<1>{}});
  auto M = allocate_matrix<float>(dh);
  Assembler(dh).assemble(physics::Mass{3, physics::Depth{.axisymmetric = true}}, M);
  lump_mass(M);
  EXPECT_NEAR(sum(M.diagonal()), 3 * std::numbers::pi * 2 * 2, 1e-5);
}

class StockElasticity : public testing::Test {
 protected:
  static constexpr double young = 100, poisson = 0.25;

  // With the left side held in x and the bottom in y. Returns the mean stress.
  SymmetricTensor<3> deform(const physics::Hooke& material, const physics::Depth& depth) {
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0, {0}});
    ch.add(Dirichlet{"u", "bottom", 0.0, {1}});
    auto K = allocate_matrix(dh, ch);
    Assembler(dh).assemble(physics::Elasticity<2>{.material = material, .depth = depth}, K);
    apply(ch, K, f);
    u = solve(K, f, exactly);
    return integrate(dh, integrand_of(physics::Stress{material, depth}, u)) / 2;
  }

  DofHandler<AnyPlane, Lagrange<1, 2>> dh{strip(), {"u", {}}};
  Vector<double> f = allocate_vector(dh);
  Vector<double> u = allocate_vector(dh);
};

TEST_F(StockElasticity, ASheetIsInUniaxialTension) {
  const physics::Depth sheet{.thickness = 0.1};
  FacetAssembler(dh, "right").add(physics::Traction<2>{{5, 0}, sheet}, f);
  const auto stress =
      deform(physics::Hooke::from_young(young, poisson, physics::Plane::stress), sheet);
  EXPECT_NEAR(maximum(u), 2 * 5 / young, 1e-13);
  EXPECT_NEAR(minimum(u), -poisson * 5 / young, 1e-13);
  EXPECT_NEAR(norm(stress - SymmetricTensor<3>{{5, 0, 0, 0, 0, 0}}), 0, 1e-11);
}

TEST_F(StockElasticity, ACylinderIsUnderHydrostaticPressure) {
  const physics::Depth revolved{.axisymmetric = true};
  for (const char* side : {"right", "top"})
    FacetAssembler(dh, side).add(physics::Pressure{3, revolved}, f);
  const auto stress = deform(physics::Hooke::from_young(young, poisson), revolved);
  EXPECT_NEAR(minimum(u), -2 * 3 * (1 - 2 * poisson) / young, 1e-13);
  EXPECT_NEAR(norm(stress + 3 * symmetric_identity<3>()), 0, 1e-11);
}

TEST_F(StockElasticity, SlipsGiveNoNumber) {
  const auto [lambda, mu] = lame_parameters(young, poisson);
  const physics::Hooke thin{lambda, mu, physics::Plane::stress};
  EXPECT_NEAR(thin.lambda, young * poisson / (1 - poisson * poisson), 1e-12 * young);
  expect_error<InputError>([] { physics::Hooke::from_young(1, 0.6); }, {"Poisson", "0.6"});
  static_assert(!std::is_convertible_v<double, decltype(physics::Elasticity<2>::body_force)>);

  const auto is_refused = [](const AnyPlane& mesh, const physics::Hooke& material) {
    const DofHandler dofs(mesh, Field{"u", Lagrange<1, 2>{}});
    auto K = allocate_matrix(dofs);
    const physics::Depth revolved{.axisymmetric = true};
    Assembler(dofs).assemble(physics::Elasticity<2>{.material = material, .depth = revolved}, K);
    return std::isnan(norm(K.diagonal()));
  };
  const AnyPlane across(generate_grid(context(), Shape::quadrilateral, {3, 1}, {-1, 0}, {2, 1}));
  EXPECT_FALSE(is_refused(strip(), {lambda, mu}));
  EXPECT_TRUE(is_refused(strip(), thin));
  EXPECT_TRUE(is_refused(across, {lambda, mu}));
}

TEST_F(StockElasticity, NeoHookeHasTheEnergyOfAStretch) {
  interpolate(
      dh, "u",
      [](const Vec<2>& x) {
        return Vec<2>{x[0], 0};
      },
      u);  // F = diag(2, 1)
  const double density = 0.8 / 2 * 3 - 0.8 * std::log(2) + 1.2 / 2;
  EXPECT_NEAR(integrate(dh, integrand_of(physics::NeoHooke{{1.2, 0.8}}, u)), 2 * density, 1e-13);
}

TEST(StockPhysics, ShearBeyondYieldHardens) {
  const physics::VonMisesPlasticity metal{.lambda = 2, .mu = 1, .yield_stress = 1, .hardening = 1};
  SymmetricTensor<3> strain{};
  strain(0, 1) = 5 / (2 * std::sqrt(3.0));  // a trial stress of 5
  const auto state = metal.update(strain, {}).state;
  EXPECT_NEAR(state.kappa, 1, 1e-14);
  EXPECT_NEAR(von_mises(state.stress), 2, 1e-14);
}

TEST(Supports, NameTheMotionThatIsLeft) {
  const AnyPlane grid = strip();
  const auto motion = [&](const std::vector<SupportedNodes>& supports) {
    return find_loose_body(grid, supports).value_or(LooseBody{}).motion;
  };
  const auto bottom = facet_nodes(grid, grid.facet_set("bottom"));
  EXPECT_EQ(motion({}), "move along x and y");
  EXPECT_EQ(motion({{bottom, {1}}}), "move along x");
  EXPECT_EQ(motion({{bottom, {0}}, {{bottom[0]}, {1}}}), "rotate");
  EXPECT_EQ(motion({{bottom}}), "");
  expect_error<InputError>([&] { motion({{bottom, {2}}}); }, {"axis 2"});
  expect_error<InputError>([&] { motion({{{15}, {0}}}); }, {"node 15"});
}

}  // namespace
}  // namespace cementite::test

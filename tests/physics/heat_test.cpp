// Transient and convective heat flow, against the numbers of Ferrite.jl and of NAFEMS.

#include <cementite.hpp>
#include <cmath>
#include <numbers>

#include "physics/reference_cases.hpp"

namespace cementite::test {
namespace {

// c u v + k grad u . grad v, and s v; on cells or on facets.
struct Terms {
  double c = 0, k = 0, s = 0;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += s * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += c * qp.shape_value(i) * qp.shape_value(j) * qp.dV();
          Ke(i, j) += k * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

// The theta method for `terms`, with one matrix for all steps.
class Stepper {
 public:
  template <class Dofs>
  Stepper(const Dofs& dh, const ConstraintHandler& ch, const Terms& terms, double dt, double theta)
      : ch_(ch), left_(allocate_matrix(dh)), right_(left_), f_(dh.map()), dt_(dt) {
    const Assembler cells(dh);
    cells.assemble(Terms{terms.c / dt, (theta - 1) * terms.k}, right_, f_);
    cells.assemble(Terms{terms.c / dt, theta * terms.k, terms.s}, left_, f_);
    columns_.emplace(apply(ch_, left_));
  }

  void step(Vector<double>& u) {
    ch_.update(ch_.time() + dt_);
    Vector<double> load(u.map());
    right_.apply(u, load);
    axpby(1, f_, 1, load);
    apply_rhs(*columns_, load);
    solve(left_, load, u, {.rtol = 1e-13});
  }

 private:
  ConstraintHandler ch_;
  CsrMatrix<double> left_, right_;
  Vector<double> f_;
  std::optional<RhsData<double>> columns_;
  double dt_;
};

// The solution at the node that lies at x.
template <int Dim>
double value_at(const DofHandlerBase& dh, const Vector<double>& u, const Vec<Dim>& x) {
  const std::vector<double> nodes = dh.dof_coordinates();
  for (Index dof = 0; dof < u.size(); ++dof) {
    double distance = 0;
    for (int d = 0; d < Dim; ++d) distance += std::abs(nodes[dof * Dim + d] - x[d]);
    if (distance < 1e-9) return u.to_host()[dof];
  }
  return std::nan("");
}

TEST(Heat, Transient) {
  const auto dh = any_dofs<2>(generate_grid(context(), Shape::quadrilateral, {100}), 1);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right"}, 0.0});
  ch.add(Dirichlet{
      "u", {"top", "bottom"}, [](const Vec<2>&, double t) { return std::min(t, 100.0); }});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Terms{0, 0.001, 0.1}, K, f);
  Quantities found = describe(ch, K, f);
  Assembler(dh).assemble(Terms{1, 0, 1}, K, f);
  found["M_frobenius"] = frobenius(K);
  found["M_trace"] = sum(K.diagonal());

  auto u = allocate_vector(dh);
  interpolate(
      dh, "u", [](const Vec<2>& x) { return 100 * (1 - x[0] * x[0]) * (1 - x[1] * x[1]); }, u);
  Stepper stepper(dh, ch, {1, 0.001, 0.1}, 1, 1);
  for (int step = 0; step <= 200; ++step) {
    if (step > 0) stepper.step(u);
    found["u_norm_step" + std::to_string(step)] = norm(u);
    found["u_integral_step" + std::to_string(step)] = dot(f, u);
  }
  expect_case("transient", found);
}

double bar_temperature(Index cells, int order, double dt, double theta) {
  const auto dh = any_dofs<1>(generate_grid(context(), Shape::line, {cells}, {0}, {0.1}), order);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  ch.add(Dirichlet{"u", "right", [](const Vec<1>&, double t) {
                     return 100 * std::sin(std::numbers::pi * t / 40);
                   }});
  Stepper stepper(dh, ch, {7200 * 440.5, 35}, dt, theta);
  auto u = allocate_vector(dh);
  for (long step = 0; step < std::lround(32 / dt); ++step) stepper.step(u);
  return value_at<1>(dh, u, {0.08});
}

TEST(Nafems, T3TransientBar) {
  EXPECT_NEAR(bar_temperature(40, 2, 0.05, 0.5), 36.6, 0.05);
  // scikit-fem on the same grids.
  EXPECT_NEAR(bar_temperature(20, 1, 0.5, 0.5), 36.792975, 1e-6);
  EXPECT_NEAR(bar_temperature(10, 2, 2, 1), 35.607308, 1e-6);
  EXPECT_NEAR(bar_temperature(10, 2, 0.5, 0.5), 36.584054, 1e-6);
}

double plate_temperature(Index n, int order) {
  const auto dh = any_dofs<2>(
      generate_grid(context(), Shape::quadrilateral, {3 * n, 5 * n}, {0}, {0.6, 1}), order);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "bottom", 100.0});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Terms{0, 52}, K, f);
  for (const char* side : {"right", "top"}) FacetAssembler(dh, side).add(Terms{750}, K, f);
  apply(ch, K, f);
  return value_at<2>(dh, solve(K, f, {.rtol = 1e-12}), {0.6, 0.2});
}

TEST(Nafems, T4ConvectingPlate) {
  EXPECT_NEAR(plate_temperature(8, 2), 18.25, 0.01);
  // scikit-fem on the same grids.
  EXPECT_NEAR(plate_temperature(4, 1), 18.092722, 1e-6);
  EXPECT_NEAR(plate_temperature(4, 2), 18.255848, 1e-6);
}

}  // namespace
}  // namespace cementite::test

#include <cementite/fem/assembly/automatic.hpp>

#include "../examples/hyperelasticity/neo_hooke.hpp"
#include "reassembly.hpp"

namespace benchmark {
namespace {

constexpr double lambda = 1.2, mu = 0.8;

// With G = F^-T, the stress is mu F + b G. A test gradient has one row g, in component c, so with
// h = G g the tangent takes it to mu dF + a h[c] G - b h G[c].
struct HandWritten {
  [[maybe_unused]] static constexpr bool symmetric = true;  // a CPU ignores it

  NeoHooke material;
  VectorView<const double> u;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const Tensor<3> F = identity<3>() + qp.function_gradient(u);
      const double J = det(F);
      const Tensor<3> G = transpose(adjugate(F)) * detail::reciprocal(J);
      const double shear = material.mu * qp.dV();
      const double a = material.lambda * qp.dV() * J * (2 * J - 1);
      const double b = material.lambda * qp.dV() * J * (J - 1) - shear;
      for (auto i : cell.test_functions()) {
        const auto dF = qp.shape_gradient(i);
        const Vec<3> h = dot(G, dF.row);
        const double h_c = detail::select(h.components, i.component());
        fe(i) += shear * ddot(F, dF) + b * h_c;
        const Tensor<3> dP =
            shear * dF + a * h_c * G - outer(b * h, detail::select(G.components, i.component()));
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(dP, qp.shape_gradient(j));
      }
    }
  }
};

Vector<double> interpolate(const DofHandlerBase& dofs, const std::function<Vec<3>(Vec<3>)>& field) {
  const std::vector<double> x = dofs.dof_coordinates();
  std::vector<double> values(x.size() / 3);
  for (std::size_t k = 0; k < values.size(); k += 3) {
    const Vec<3> value = field({x[3 * k], x[3 * k + 1], x[3 * k + 2]});
    for (int c = 0; c < 3; ++c) values[k + c] = value[c];
  }
  return {dofs.map(), values};
}

Vector<double> product(const CsrMatrix<double>& K, const Vector<double>& x) {
  Vector<double> y(x.map());
  K.apply(x, y);
  return y;
}

double distance(Vector<double> x, const Vector<double>& y) {
  axpby(-1, y, 1, x);
  return norm(x) / norm(y);
}

using Assemble = std::function<void(const Vector<double>& u)>;

// Along u = s H x, the energy is known in closed form. Its first two derivatives by s, at s = 1,
// must be u . r and u . K u.
double check_homogeneous(const std::string& what, const DofHandlerBase& dofs,
                         const Assemble& assemble, const CsrMatrix<double>& K,
                         const Vector<double>& r) {
  Tensor<3> H{};
  for (int k = 0; k < 9; ++k) H[k / 3][k % 3] = field_gradient[k / 3][k % 3] / 10;
  const auto u = interpolate(dofs, [&](Vec<3> x) { return dot(H, x); });
  assemble(u);
  const double i1 = trace(H), i2 = trace(adjugate(H)), i3 = det(H);
  const double J = 1 + i1 + i2 + i3, dJ = i1 + 2 * i2 + 3 * i3, ddJ = 2 * i2 + 6 * i3;
  const double pressure = lambda * (J - 1) - mu / J;
  const double first = mu * (i1 + ddot(H, H)) + pressure * dJ;
  const double second = mu * ddot(H, H) + (lambda + mu / (J * J)) * dJ * dJ + pressure * ddJ;
  return std::max(
      checked(what + ": the work", std::abs(dot(u, r) / (cube_volume * first) - 1), 1e-10),
      checked(what + ": the stiffness",
              std::abs(dot(u, product(K, u)) / (cube_volume * second) - 1), 1e-10));
}

Vec<3> twist_and_stretch(Vec<3> x) {
  const double c = std::cos(0.4 * x[2]), s = std::sin(0.4 * x[2]);
  return Vec<3>{c * x[0] - s * x[1], s * x[0] + c * x[1], x[2] + 0.2 * std::sin(x[0] + x[2])} - x;
}

template <class Cell, class Interpolation, class Rule>
void run_case(const Bench& bench, const Case& cube, CellKind kind, Interpolation interpolation,
              const Rule& rule, const std::string& suffix) {
  const std::string& name = cube.name;
  const std::string variants[] = {"by hand" + suffix, "by AD" + suffix};
  const bool wanted[] = {bench.wanted(name, variants[0]), bench.wanted(name, variants[1])};
  if (!wanted[0] && !wanted[1]) return;

  const Grid<Cell> grid(make_cube(bench, kind, bench.boxes(cube.boxes), false));
  const DofHandler dofs(grid, Field{"u", interpolation});
  auto K = allocate_matrix(dofs);
  auto r = allocate_vector(dofs);
  const Assembler assembler(dofs, rule);
  const NeoHooke material{lambda, mu};
  const Assemble assemble[] = {
      [&](const Vector<double>& u) {
        assembler.assemble(HandWritten{material, u.view()}, K, r);
      },
      [&](const Vector<double>& u) { assembler.assemble(from_energy(material, u), K, r); }};

  const auto u = interpolate(dofs, twist_and_stretch);
  const auto rough = interpolate(dofs, [](Vec<3> x) {
    return Vec<3>{std::sin(900 * x[1]), std::sin(700 * x[2]), std::sin(800 * x[0])};
  });
  for (int v = 0; v < 2; ++v) {
    if (!wanted[v]) continue;
    Measurement m{name, variants[v]};
    const std::string what = name + " " + m.variant;
    m.error = check_homogeneous(what, dofs, assemble[v], K, r);
    assemble[1 - v](u);
    const auto other_r = r;
    const auto other_product = product(K, rough);
    K.fill(std::numeric_limits<double>::quiet_NaN());
    r.fill(std::numeric_limits<double>::quiet_NaN());
    m.seconds = bench.time([&] { assemble[v](u); });
    m.error = std::max({m.error, checked(what + ": r", distance(r, other_r), 1e-10),
                        checked(what + ": K", distance(product(K, rough), other_product), 1e-10)});
    set_limits(m, dofs, K, assembler.n_points());
    bench.report(m);
  }
}

}  // namespace

void run_hyperelasticity(const Bench& bench) {
  run_case<Hexahedron>(bench, {"neo-hooke", 96}, Shape::hexahedron, Lagrange<1, 3>{},
                       DefaultQuadrature{}, "");
  const Case curved{"tet10-neo-hooke", 48};
  const CellKind tet10{Shape::tetrahedron, CellGeometry::quadratic};
  run_case<AnyCell<3>>(bench, curved, tet10, Lagrange<2, 3>{}, QuadratureRule<3>{}, "");
  run_case<AnyCell<3>>(bench, curved, tet10, Lagrange<2, 3>{}, DefaultQuadrature{},
                       ", default rule");
}

}  // namespace benchmark

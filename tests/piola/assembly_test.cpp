// The spaces of the edge and face elements, and the kernels that assemble them.

#include <set>

#include "piola/spaces.hpp"

namespace cementite::test {
namespace {

TEST(VectorBases, HaveTheirPublishedDimensions) {
  using enum Shape;
  for (const auto& [shape, family, sizes] :
       {std::tuple(triangle, Family::nedelec, std::array{3, 8, 15}),
        {quadrilateral, Family::nedelec, {4, 12, 24}},
        {tetrahedron, Family::nedelec, {6, 20, 45}},
        {hexahedron, Family::nedelec, {12, 54, 144}},
        {triangle, Family::raviart_thomas, {3, 8, 15}},
        {quadrilateral, Family::raviart_thomas, {4, 12, 24}},
        {tetrahedron, Family::raviart_thomas, {4, 15, 36}},
        {hexahedron, Family::raviart_thomas, {6, 36, 108}},
        {triangle, Family::brezzi_douglas_marini, {6, 12, 20}},
        {tetrahedron, Family::brezzi_douglas_marini, {12, 30, 60}}}) {
    for (int order = 1; order <= 3; ++order) {
      EXPECT_EQ(Basis::of(shape, family, order).size(), sizes[order - 1]) << name(shape);
    }
  }
}

// Adds the square of the tangential or of the normal jump, once for each test function.
struct SquaredJump {
  VectorView<const double> u;
  bool tangential;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const auto jump = qp.function_value_jump(u);
      const auto across = dot(jump, qp.normal()) * qp.normal();
      const auto part = tangential ? jump - across : across;
      for (auto i : cell.test_functions()) fe(i) += dot(part, part) * qp.dV();
    }
  }
};

template <class Dofs>
void expect_continuous(const Dofs& dofs) {
  const Vector<double> u = random_dofs(dofs);
  const InterfaceAssembler interfaces(dofs);
  auto kept = allocate_vector(dofs), other = kept;
  interfaces.assemble(SquaredJump{u.view(), has_curl<Dofs>}, kept);
  interfaces.assemble(SquaredJump{u.view(), !has_curl<Dofs>}, other);
  EXPECT_GT(sum(other), 1);
  EXPECT_LT(sum(kept), 1e-24 * sum(other));
}

template <int Dim>
void expect_continuous_fields() {
  for (const Shape shape : {simplex<Dim>, box<Dim>}) {
    const auto grid =
        scrambled_box<Dim>(context(), shape, shape == Shape::tetrahedron ? 2 : 3, true);
    for (int order = 1; order <= 3; ++order) {
      SCOPED_TRACE(detail::text(name(shape), ' ', order));
      expect_continuous(Edges<Dim>(grid, Field{"u", AnyNedelec{order}}));
      expect_continuous(Faces<Dim>(grid, Field{"u", AnyRaviartThomas{order}}));
      if (shape == box<Dim>) continue;
      expect_continuous(FullFaces<Dim>(grid, Field{"u", AnyBrezziDouglasMarini{order}}));
    }
    if (Dim == 2) continue;
    const Faces<Dim> dofs(grid, Field{"u", AnyRaviartThomas{1}});
    std::set<unsigned> seen;
    for (const auto bits :
         detail::to_host(context().space(), detail::numbering(dofs).orientations)) {
      for (int f = 0; f < reference_shape(shape).n_faces; ++f)
        seen.insert(bits >> (12 + 3 * f) & 7);
    }
    EXPECT_EQ(seen.size(), shape == Shape::tetrahedron ? 6U : 8U);
  }
}

TEST(VectorFields, AreContinuousAcrossEveryOrientation) {
  expect_continuous_fields<2>();
  expect_continuous_fields<3>();
}

template <class Dofs>
std::array<double, 2> errors_of(const Dofs& dofs) {
  const System system = smooth_problem(dofs);
  const auto u = solve(system.K, system.f);
  if constexpr (has_curl<Dofs>) {
    return {l2_error(dofs, u, SmoothField{}), curl_error(dofs, u, SmoothDerivative<true>{})};
  } else {
    return {l2_error(dofs, u, SmoothField{}), divergence_error(dofs, u, SmoothDerivative<false>{})};
  }
}

// `gain` is how much faster than the order the field's own error falls.
template <int Dim, class Interpolation>
void expect_rates(Shape shape, int gain = 0) {
  for (int order = 1; order <= 3; ++order) {
    SCOPED_TRACE(detail::text(name(Interpolation::family), ' ', order, " on ", name(shape)));
    const Index coarse = Dim == 2 ? 4 : order == 1 ? 3 : 2, fine = coarse * 3 / 2;
    const auto errors = [&](Index n) {
      const auto grid = scrambled_box<Dim>(context(), shape, n, true);
      return errors_of(DofHandler(grid, Field{"u", Interpolation{order}}));
    };
    const auto before = errors(coarse), after = errors(fine);
    for (const int k : {0, 1}) {
      const double rate = std::log(before[k] / after[k]) / std::log(1.0 * fine / coarse);
      EXPECT_GT(rate, order + (k == 0 ? gain : 0) - 0.2) << k;
    }
  }
}

TEST(VectorFields, ConvergeAtTheOptimalRatesOnCurvedCells) {
  for (const Shape shape : {simplex<2>, box<2>}) {
    expect_rates<2, AnyNedelec>(shape);
    expect_rates<2, AnyRaviartThomas>(shape);
  }
  for (const Shape shape : {simplex<3>, box<3>}) {
    expect_rates<3, AnyNedelec>(shape);
    expect_rates<3, AnyRaviartThomas>(shape);
  }
  expect_rates<2, AnyBrezziDouglasMarini>(simplex<2>, 1);
  expect_rates<3, AnyBrezziDouglasMarini>(simplex<3>, 1);
}

TEST(VectorFields, HoldTheirPolynomialsOnDistortedTetrahedra) {
  const MeshData regular = generate_grid(context(), Shape::tetrahedron, {2}, {0}, {1}).to_host();
  const Cells<3> grid(context(), scrambled(distorted(regular, 0.1)));
  const Edges<3> dofs(grid, Field{"u", AnyNedelec{3}});
  const auto exact = [](const Vec<3>& x) {
    return Vec<3>{x[1] * x[2], x[0] * x[0], 1 - x[2] * x[0]};
  };
  auto u = allocate_vector(dofs);
  interpolate(dofs, "u", exact, u);
  const Vec<3> x{0.31, 0.62, 0.47};
  const Probes probe(grid, std::vector{x});
  EXPECT_LT(norm(probe.values<Vec<3>>(dofs, u)[0] - exact(x)), 1e-13);
  EXPECT_LT(norm(probe.curls<Vec<3>>(dofs, u)[0] - Vec<3>{0, x[1] + x[2], 2 * x[0] - x[2]}), 1e-12);
}

TEST(DiscreteDerivatives, FormAnExactSequence) {
  on_parts(3, [](const Context& parts) {
    for (const Shape shape : {simplex<3>, box<3>}) {
      const auto grid = scrambled_box<3>(parts, shape, 2, true);
      const Probes probes(grid, std::vector<Vec<3>>{{0.3, 0.4, 0.7}, {0.8, 0.3, 0.2}});
      for (int order = 1; order <= 3; ++order) {
        const DofHandler nodes(grid, Field{"p", AnyInterpolation<1>{Family::lagrange, order}});
        const Edges<3> edges(grid, Field{"u", AnyNedelec{order}});
        const Faces<3> faces(grid, Field{"u", AnyRaviartThomas{order}});
        const RectangularMatrix G = discrete_gradient(edges, nodes),
                                C = discrete_curl(faces, edges);
        const Vector<double> p = random_dofs(nodes), gradient = G * p;
        const Vector<double> u = random_dofs(edges), curl = C * u;
        EXPECT_LT(norm(C * gradient), 1e-13 * norm(gradient));
        const auto gradients = probes.gradients<Vec<3>>(nodes, p);
        const auto curls = probes.curls<Vec<3>>(edges, u);
        for (const int k : {0, 1}) {
          EXPECT_LT(norm(probes.values<Vec<3>>(edges, gradient)[k] - gradients[k]), 1e-11);
          EXPECT_LT(norm(probes.values<Vec<3>>(faces, curl)[k] - curls[k]), 1e-11 * norm(curls[k]));
          EXPECT_LT(std::abs(probes.divergences(faces, curl)[k]), 1e-11 * norm(curls[k]));
        }
      }
    }
  });
  const auto flat = scrambled_box<2>(context(), Shape::triangle, 2);
  const DofHandler stream(flat, Field{"p", Lagrange<3>{}});
  const DofHandler flux(flat, Field{"q", BrezziDouglasMarini<2>{}});
  const Vector<double> p = random_dofs(stream);
  const Probes probe(flat, std::vector<Vec<2>>{{0.3, 0.6}});
  const Vec<2> g = probe.gradients<Vec<2>>(stream, p)[0];
  const Vector<double> q = discrete_curl(flux, stream) * p;
  EXPECT_LT(norm(probe.values<Vec<2>>(flux, q)[0] - Vec<2>{g[1], -g[0]}), 1e-12);
  expect_error([&] { return discrete_gradient(stream, flux); }, {"needs an edge element"});
  expect_error(
      [&] {
        return discrete_gradient(DofHandler(flat, Field{"u", Nedelec<2>{}}), stream);
      },
      {"up to order 2", "order 3"});
}

void expect_same(const CsrMatrix<double>& A, const CsrMatrix<double>& B) {
  const Vector<double> x = random_dofs(detail::DofHandlerAccess::handler_of(A.map()).value());
  EXPECT_LT(norm(A * x - B * x), 1e-12 * norm(B * x));
}

TEST(VectorKernels, OfTheGpuAgreeWithThoseOfTheCpu) {
  using detail::AssemblerAccess, detail::Output;
  for (const auto& [shape, order] : {std::pair(simplex<3>, 1), {simplex<3>, 2}, {box<3>, 1}}) {
    const Edges<3> dofs(scrambled_box<3>(context(), shape, 3), Field{"u", AnyNedelec{order}});
    const Assembler cells(dofs);
    auto expected = allocate_matrix(dofs), K = expected;
    auto load = allocate_vector(dofs), f = load;
    Assembler(dofs, Strategy::colored).assemble(Definite<true>{2, 3}, expected, load);
    AssemblerAccess::run<Output::both, true>(cells, Definite<true>{2, 3}, &K, &f, true);
    expect_same(K, expected);
    EXPECT_LT(norm(f - load), 1e-13 * norm(load));
    AssemblerAccess::plans(cells)[0]->assumed_dependence = detail::Dependence::none;
    AssemblerAccess::run<Output::matrix, true>(cells, physics::CurlCurl{2, 3}, &K,
                                               static_cast<Vector<double>*>(nullptr), true);
    expect_same(K, expected);
  }
}

// Couples an edge field, a scalar and a face field.
struct CoupledEnergy {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    return u.curl() * u.curl() * (1 + u.value(field<1>)) + dot(u.value(), u.value(field<2>)) +
           u.divergence(field<2>) * u.gradient(field<1>)[0];
  }
};

struct CoupledResidual {
  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Load& fe) const {
    for (auto i : cell.test_functions(field<0>)) {
      fe(i) += (2 * u.curl() * (1 + u.value(field<1>)) * qp.shape_curl(i) +
                dot(u.value(field<2>), qp.shape_value(i))) *
               qp.dV();
    }
    for (auto i : cell.test_functions(field<1>)) {
      fe(i) += (u.curl() * u.curl() * qp.shape_value(i) +
                u.divergence(field<2>) * qp.shape_gradient(i)[0]) *
               qp.dV();
    }
    for (auto i : cell.test_functions(field<2>)) {
      fe(i) +=
          (dot(u.value(), qp.shape_value(i)) + u.gradient(field<1>)[0] * qp.shape_divergence(i)) *
          qp.dV();
    }
  }
};

TEST(VectorKernels, DifferentiateEnergiesAndResidualsOfMixedFields) {
  const DofHandler dofs(scrambled_box<2>(context(), Shape::triangle, 4, true),
                        Field{"u", Nedelec<2>{}}, Field{"p", Lagrange<2>{}},
                        Field{"q", RaviartThomas<1>{}, "inner"});
  const Assembler cells(dofs);
  const Vector<double> u = random_dofs(dofs), step = random_dofs(dofs, 6);
  auto K = allocate_matrix(dofs), expected = K;
  auto f = allocate_vector(dofs), load = f;
  cells.assemble(from_residual(CoupledResidual{}, u), expected, load);
  detail::AssemblerAccess::run<detail::Output::both, true>(cells, from_energy(CoupledEnergy{}, u),
                                                           &K, &f, true);
  expect_same(K, expected);
  EXPECT_LT(norm(f - load), 1e-12 * norm(load));
  // The residual is quadratic, so a central difference is exact.
  const Vector<double> ahead = u + step, behind = u - step;
  cells.assemble(from_energy(CoupledEnergy{}, ahead), f);
  cells.assemble(from_energy(CoupledEnergy{}, behind), load);
  EXPECT_LT(norm(f - load - 2 * (K * step)), 1e-12 * norm(f));
}

}  // namespace
}  // namespace cementite::test

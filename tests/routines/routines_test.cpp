// What a routine sees beyond its own fields: its cell's map, second derivatives, other handlers'
// fields, point data on facets, and automatic differentiation on interfaces.

#include <numbers>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

// Its cells are not parallelepipeds, so its map has second derivatives.
Grid<Hexahedron> twisted_box(const Context& parts) {
  auto grid = generate_grid<Hexahedron>(parts, {4, 3, 3}, {0, 0, 0}, {1, 1, 1});
  grid.transform_coordinates([](const Vec<3>& x) {
    return x + 0.2 * Vec<3>{x[1] * x[2], x[0] * x[0] * x[2], x[0] * x[1]};
  });
  return grid;
}

KOKKOS_INLINE_FUNCTION Tensor<3> second_derivatives() {
  return {{{2, 3, 0}, {3, 0, -1}, {0, -1, 8}}};
}
double quadratic(const Vec<3>& x) { return dot(x, dot(second_derivatives(), x)) / 2 + x[1]; }

struct HessianError {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    // The trilinear map from the cell's nodes and the point's reference coordinates.
    const Vec<3> t = qp.reference_position();
    Vec<3> x{};
    for (int n = 0; n < cell.n_nodes(); ++n) {
      x += (1 + ((n + 1) / 2 % 2 == 1 ? t[0] : -t[0])) * (1 + (n / 2 % 2 == 1 ? t[1] : -t[1])) *
           (1 + (n / 4 == 1 ? t[2] : -t[2])) / 8 * cell.coordinates(n);
    }
    double error = norm(qp.function_hessian(u) - second_derivatives()) + norm(x - qp.position());
    for (auto i : cell.test_functions()) {
      error +=
          norm(dot(Vec<3>(qp.shape_gradient(i)), qp.jacobian()) - qp.shape_reference_gradient(i));
    }
    return error;
  }
};

struct Biharmonic {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto moment = qp.shape_hessian(i) * qp.dV();
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(moment, qp.shape_hessian(j));
      }
    }
  }
};

struct One {
  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&) const {
    return 1;
  }
};

TEST(SecondDerivatives, AreExactOnTwistedCellsAndTheirFacets) {
  on_one_and_three([](const Context& parts) {
    const DofHandler dh(twisted_box(parts), Field{"u", Lagrange<2>{}});
    Vector<> u(dh.map());
    interpolate(dh, "u", quadratic, u);
    EXPECT_LT(integrate(dh, HessianError{u.view()}), 1e-10);
    for (const char* side : {"left", "right", "front", "back", "bottom", "top"}) {
      EXPECT_LT(integrate(dh, dh.grid().facet_set(side), HessianError{u.view()}), 1e-10) << side;
    }
    auto K = allocate_matrix(dh);
    Assembler(dh).assemble(Biharmonic{}, K);
    EXPECT_NEAR(dot(u, K * u), 88 * integrate(dh, One{}), 1e-8);
  });
}

// On a GPU, small elements and quadratic tetrahedra have kernels of their own.
TEST(SecondDerivatives, ServeEveryKernel) {
  const auto expect_energy = [](const auto& dh, const auto& function, double expected) {
    Vector<> u(dh.map());
    interpolate(dh, "u", function, u);
    auto K = allocate_matrix(dh);
    Assembler(dh).assemble(Biharmonic{}, K);
    EXPECT_NEAR(dot(u, K * u), expected, 1e-8);
  };
  expect_energy(
      DofHandler(generate_grid<Tetrahedron>(context(), {3, 3, 3}), Field{"u", Lagrange<2>{}}),
      quadratic, 8 * 88);
  expect_energy(DofHandler(generate_grid<Triangle>(context(), {9, 9}), Field{"u", Lagrange<2>{}}),
                quadratic, 4 * 22);
}

struct CylinderError {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell&, const Point& qp) const {
    const Vec<3> x = qp.position(), n = Vec<3>{x[0], x[1], 0} / 2, along{-n[1], n[0], 0};
    // u is the first coordinate, whose covariant Hessian is minus the curvature times n[0].
    return {norm(qp.cell_normal() - n), norm(qp.curvature() - outer(along, along) / 2),
            norm(qp.function_hessian(u) + n[0] * qp.curvature())};
  }
};

TEST(Surfaces, HaveANormalAndACurvature) {
  Grid<AnyCell<3>> grid(
      embed(generate_grid<QuadraticQuadrilateral>(context(), {40, 2}, {0, 0}, {1, 1}), 3));
  grid.transform_coordinates([](const Vec<3>& p) {
    return Vec<3>{2 * cos(p[0]), 2 * sin(p[0]), p[1]};
  });
  const DofHandler dh(grid, Field{"u", Lagrange<2>{}});
  Vector<> u(dh.map());
  interpolate(
      dh, "u", [](const Vec<3>& x) { return x[0]; }, u);
  EXPECT_LT(norm(integrate(dh, CylinderError{u.view()})), 1e-3);
  const DofHandler solid(Grid<AnyCell<3>>(twisted_box(context())), Field{"u", Lagrange<2>{}});
  const Vector<> zero(solid.map());
  EXPECT_TRUE(std::isnan(integrate(solid, CylinderError{zero.view()})[0]));
}

struct ForeignError {
  FieldView<1> p;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    const Vec<3> x = qp.position(), slope = dot(second_derivatives(), x);
    return abs(qp.function_value(p) - dot(x, slope) / 2 - x[1]) +
           norm(qp.function_gradient(p) - slope - Vec<3>{0, 1, 0});
  }
};

struct DivergenceLoad {
  FieldView<3> v;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions())
        fe(i) += qp.function_divergence(v) * qp.shape_value(i) * qp.dV();
    }
  }
};

TEST(FieldViews, ReadAnotherHandlersCurrentValues) {
  on_one_and_three([](const Context& parts) {
    auto grid = twisted_box(parts);
    grid.add_cell_set("low", [](const Vec<3>& x) { return x[2] < 0.6; });
    const DofHandler own(grid, Field{"u", Lagrange<1>{}});
    const DofHandler other(grid, Field{"v", Lagrange<1, 3>{}, "low"}, Field{"p", Lagrange<2>{}});
    Vector<> flow(other.map()), f(own.map());
    const ForeignError error{{other, flow, "p"}};
    Vector<> later(other.map());
    interpolate(other, "p", quadratic, later);
    interpolate(
        other, "v", [](const Vec<3>& x) { return x; }, later);
    flow += later;  // which leaves the ghosts out of date
    Assembler(own).assemble(DivergenceLoad{{other, flow, "v"}}, f);
    EXPECT_NEAR(sum(f), 3 * integrate(own, grid.cell_set("low"), One{}), 1e-12);
    EXPECT_LT(integrate(own, error), 1e-11);
    EXPECT_LT(integrate(own, grid.facet_set("top"), error), 1e-11);

    expect_error<InputError>([&] { (void)FieldView<1>(other, flow, "v"); }, {"FieldView<3>"});
    expect_error<InputError>([&] { (void)FieldView<1>(own, flow, "u"); }, {"different index maps"});
    const DofHandler elsewhere(twisted_box(parts), Field{"u", Lagrange<1>{}});
    expect_error<InputError>([&] { (void)integrate(elsewhere, error); }, {"another grid"});
  });
}

// Adds what the last commit has left at each point, and stores the point's first coordinate.
struct Remember {
  PointDataView<double> data;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double error = abs(data.committed(qp) - qp.position()[0] - 2 * qp.position()[1]);
      data.store(qp, qp.position()[0] + 2 * qp.position()[1]);
      for (auto i : cell.test_functions()) fe(i) += error * qp.dV();
    }
  }
};

using Discontinuous = DofHandler<Grid<AnyCell<2>>, DiscontinuousLagrange<1>>;

Discontinuous discontinuous(const Context& parts) {
  return Discontinuous(Grid<AnyCell<2>>(generate_grid<Triangle>(parts, {5, 4}, {0, 0}, {1, 1})),
                       Field{"u", DiscontinuousLagrange<1>{}});
}

TEST(PointData, LieOnFacetsAndInterfacesToo) {
  on_one_and_three([](const Context& parts) {
    const Discontinuous dh = discontinuous(parts);
    Vector<> f(dh.map());
    const auto expect_memory = [&](const auto& assembler) {
      PointData<double> data(assembler, -1);
      for (int pass = 0; pass < 2; ++pass) {
        assembler.assemble(Remember{data.view()}, f);
        EXPECT_GT(norm(f), 0.1);
      }
      data.commit();
      assembler.assemble(Remember{data.view()}, f);
      EXPECT_LT(norm(f), 1e-15);
      return data;
    };
    auto top = expect_memory(FacetAssembler(dh, "top"));
    expect_memory(InterfaceAssembler(dh));
    FacetAssembler(dh, "top").assemble(Remember{top.view()}, f);
    EXPECT_LT(norm(f), 1e-15);
    if (parts.communicator().size() == 1) {
      EXPECT_EQ(std::ssize(top.to_host()), 5 * top.n_points());
    }
    expect_error<InputError>([&] { FacetAssembler(dh, "left").assemble(Remember{top.view()}, f); },
                             {"run on others"});
    expect_error<InputError>([&] { Assembler(dh).assemble(Remember{top.view()}, f); },
                             {"lie on facets"});
    expect_error<InputError>([&] { (void)L2Projector(dh.grid()).project(top); }, {"lie on facets"});
  });
}

struct CohesiveEnergy {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    return cosh(u.value_jump()) + u.value_jump() * dot(u.gradient_average(), qp.normal());
  }
};

struct CohesiveResidual {
  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Residual& re) const {
    const auto jump = u.there().value() - u.here().value();
    const auto flux = sinh(jump) + dot(u.gradient_average(), qp.normal());
    for (auto i : cell.test_functions()) {
      re(i) +=
          (flux * qp.shape_value_jump(i) + jump * dot(qp.shape_gradient_average(i), qp.normal())) *
          qp.dV();
    }
  }
};

struct CohesiveByHand {
  VectorView<const double> u;

  template <class Cell, class Matrix, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Residual& re) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double jump = qp.function_value_jump(u),
                   slope = dot(qp.function_gradient_average(u), qp.normal());
      for (auto i : cell.test_functions()) {
        const double v = qp.shape_value_jump(i) * qp.dV(),
                     dv = dot(qp.shape_gradient_average(i), qp.normal()) * qp.dV();
        re(i) += (sinh(jump) + slope) * v + jump * dv;
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (cosh(jump) * v + dv) * qp.shape_value_jump(j) +
                      v * dot(qp.shape_gradient_average(j), qp.normal());
        }
      }
    }
  }
};

struct Scramble {
  KOKKOS_FUNCTION double operator()(double x) const { return sin(1e3 * x); }
};

TEST(Interfaces, AreDifferentiatedAutomatically) {
  on_one_and_three([](const Context& parts) {
    const Discontinuous dh = discontinuous(parts);
    std::vector<double> numbers(dh.map()->n_owned());
    std::iota(numbers.begin(), numbers.end(), dh.map()->first_owned());
    const Vector<> u = map_entries(Scramble{}, Vector<>(dh.map(), numbers)),
                   x = map_entries(Scramble{}, u);
    const InterfaceAssembler interfaces(dh);
    CsrMatrix<> expected = allocate_matrix(dh, Coupling{.interfaces = true}), K = expected;
    Vector<> forces(dh.map()), r(dh.map());
    interfaces.assemble(CohesiveByHand{u.view()}, expected, forces);
    const auto expect_same = [&](const auto& routine) {
      interfaces.assemble(routine, K, r);
      EXPECT_LT(norm(K * x - expected * x), 1e-13 * norm(expected * x));
      EXPECT_LT(norm(r - forces), 1e-13 * norm(forces));
      interfaces.assemble(routine, r);
      EXPECT_LT(norm(r - forces), 1e-13 * norm(forces));
    };
    expect_same(from_energy(CohesiveEnergy{}, u));
    expect_same(from_residual(CohesiveResidual{}, u));
  });
}

}  // namespace
}  // namespace cementite::test

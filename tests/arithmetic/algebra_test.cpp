// Arithmetic on vectors, matrices and cell data, on one part and on several.

#include <numbers>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using Plate = DofHandler<Grid<AnyCell<2>>, Lagrange<2, 2>>;

Grid<AnyCell<2>> bent_grid(const Context& parts) {
  Grid<AnyCell<2>> grid(generate_grid<QuadraticTriangle>(parts, {7, 5}, {0, 0}, {2, 1}));
  grid.transform_coordinates([](const Vec<2>& x) {
    return Vec<2>{x[0] + 0.1 * x[1] * x[1], x[1]};
  });
  return grid;
}

Vector<> ripples(const DofHandlerBase& dofs) {
  std::vector<double> values(dofs.map()->n_owned());
  for (Index i = 0; i < std::ssize(values); ++i)
    values[i] = std::sin(7.0 * static_cast<double>(dofs.map()->global(i)));
  return {dofs.map(), values};
}

struct Drift {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        for (auto j : cell.trial_functions()) {
          Ke(i, j) +=
              (1 + qp.position()[0]) * qp.shape_value(i)[0] * qp.shape_divergence(j) * qp.dV();
        }
      }
    }
  }
};

struct SquareMinus {
  KOKKOS_FUNCTION double operator()(double x, double y) const { return x * x - y; }
};

TEST(Vectors, AreCombinedAsWritten) {
  on_one_and_three([](const Context& parts) {
    const Plate dh(bent_grid(parts), Field{"u", Lagrange<2, 2>{}});
    const Vector<> x = ripples(dh);
    Vector<> ones(dh.map());
    ones.fill(1);
    EXPECT_LT(norm(2 * x - (x + ones) * 3 + -x / 0.5 + 3 * (x + ones)), 1e-13 * norm(x));
    Vector<> y = map_entries(SquareMinus{}, x, ones);
    EXPECT_NEAR(sum(y), dot(x, x) - static_cast<double>(dh.ndofs()), 1e-10);
    map_entries(y, SquareMinus{}, x, y);
    EXPECT_LT(norm(y - ones), 1e-13);

    const auto last = static_cast<Index>(dh.ndofs() - 1);
    y.fill(0);
    y.set(last, 4);
    y.add({0, last, 0}, {1, 2, 3});
    EXPECT_EQ(y.at(0), 4);
    EXPECT_EQ(sum(y), 10);
    expect_error<InputError>([&] { y.set(last + 1, 1); }, {"no entry"});
    const Plate other(dh.grid(), Field{"u", Lagrange<2, 2>{}});
    expect_error<InputError>([&] { y += Vector<>(other.map()); }, {"different index maps"});
  });
}

// It is 3 t^2 plus a constant, by way of special functions, tensor functions and a small solve.
struct Roundabout {
  template <class S>
  KOKKOS_FUNCTION S operator()(const S& t) const {
    const SymmetricTensor<3, S> A{{2, 2, 2, t, t / 2, t / 2}};
    const auto values = eigenvalues(A);
    const Vec<3, S> x = solve(to_full(sqrt(positive_part(A))), dot(exp(log(A) / 2), values));
    const S one = erf(t) + erfc(t) + atan2(t, 1.0) - atan(t) + lgamma(t + 3) - log(tgamma(t + 3));
    return dot(x, x) * one * hypot(sinh(t), 1.0) / cosh(t);
  }
};

struct SecondDerivative {
  KOKKOS_FUNCTION double operator()(double t) const { return hessian(Roundabout{}, t); }
};

TEST(Vectors, AKernelDifferentiatesTensorFunctions) {
  const std::vector<double> points{0, 1e-14, 1e-5, -0.3, 0.8};
  const Vector<> t(std::make_shared<const IndexMap>(context(), 5), points);
  for (const double value : map_entries(SecondDerivative{}, t).to_host())
    EXPECT_NEAR(value, 6, 1e-5);
}

TEST(Vectors, APointLoadDoesTheWorkOfItsForce) {
  on_one_and_three([](const Context& parts) {
    const Plate dh(bent_grid(parts), Field{"u", Lagrange<2, 2>{}});
    const auto motion = [](const Vec<2>& x) { return Vec<2>{1 + x[0], 2 * x[0] - x[1]}; };
    Vector<> u(dh.map()), f(dh.map());
    interpolate(dh, "u", motion, u);
    double work = 0;
    for (const Vec<2>& x : {Vec<2>{0.77, 0.31}, Vec<2>{2, 0}, Vec<2>{1.036, 0.6}}) {
      add_point_load(dh, "u", x, Vec<2>{3, -5}, f);
      work += dot(Vec<2>{3, -5}, motion(x));
    }
    EXPECT_NEAR(dot(f, u), work, 1e-10);
    expect_error<InputError>([&] { add_point_load(dh, "u", Vec<2>{1, 0.5}, 1.0, f); }, {"needs 2"});
    expect_error<InputError>(
        [&] {
          add_point_load(dh, "u", Vec<2>{5, 5}, Vec<2>{1, 1}, f);
        },
        {"outside"});
  });
}

TEST(Matrices, AreSummedAndTransposedAcrossPatterns) {
  on_one_and_three([](const Context& parts) {
    const Plate dh(bent_grid(parts), Field{"u", Lagrange<2, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Periodic{"u", {{"left", "right"}}});
    const Assembler cells(dh);
    CsrMatrix<> A = allocate_matrix(dh, ch), M = allocate_block_matrix(dh);
    cells.assemble(Drift{}, A);
    cells.assemble(physics::Mass{}, M);
    const Vector<> x = ripples(dh), y = map_entries(SquareMinus{}, x, x);
    EXPECT_LT(norm((M - A / 2) * x - (M * x - 0.5 * (A * x))), 1e-14);
    EXPECT_LT(norm((A + 3 * M) * x - (A * x + 3 * (M * x))), 1e-14);
    EXPECT_NEAR(dot(y, A * x), dot(x, transpose(A) * y), 1e-13);
    EXPECT_GT(std::abs(dot(y, A * x) - dot(x, A * y)), 1e-3);
    EXPECT_LT(norm(transpose(M) * x - M * x), 1e-15);

    const Index i = dof_at(dh, "u", Vec<2>{0, 0}), far = dof_at(dh, "u", Vec<2>{2.1, 1});
    M.set(i, i + 1, 2);
    M.add(i, i + 1, 3);
    EXPECT_EQ(transpose(M).at(i + 1, i), 5);
    EXPECT_EQ(M.at(i, far), 0);
    expect_error<InputError>([&] { M.set(i, far, 1); }, {"no entry"});

    auto masked = allocate_matrix(dh, Coupling{.components = {{true, true}, {false, true}}});
    cells.assemble(Drift{}, masked);
    expect_error<InputError>([&] { (void)transpose(masked); }, {"not symmetric"});
    expect_error<InputError>([&] { masked += transpose(A); }, {"no place"});
    (void)apply(ch, A);
    expect_error<InputError>([&] { (void)(A + M); }, {"constraints applied"});
  });
}

template <int Trial>
struct Divergence {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Be) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto q : cell.test_functions(field<0>)) {
        for (auto v : cell.trial_functions(field<Trial>)) {
          if constexpr (Trial == 1) {
            Be(q, v) += qp.shape_value(q) * qp.shape_divergence(v) * qp.dV();
          } else {
            Be(q, v) += qp.shape_value(q) * qp.shape_value(v) * qp.dV();
          }
        }
      }
    }
  }
};

TEST(Matrices, ARectangularOneMapsBetweenHandlers) {
  on_one_and_three([](const Context& parts) {
    const Plate velocities(bent_grid(parts), Field{"u", Lagrange<2, 2>{}});
    const DofHandler pressures(velocities.grid(), DofOrder::first_visit,
                               Field{"u", DiscontinuousLagrange<0>{}});
    const MixedAssembler mixed(pressures, velocities);
    const RectangularMatrix B = mixed.assemble(Divergence<1>{});
    Vector<> u(velocities.map()), areas(pressures.map());
    interpolate(
        velocities, "u",
        [](const Vec<2>& x) {
          return Vec<2>{x[0], 2 * x[1]};
        },
        u);
    Assembler(pressures).assemble(physics::LumpedMass{}, areas);
    EXPECT_NEAR(sum(areas), 2, 1e-13);
    EXPECT_LT(norm(B * u - 3 * areas), 1e-13);
    const Vector<> p = ripples(pressures), v = ripples(velocities);
    EXPECT_NEAR(dot(p, B * v), dot(transpose(B) * p, v), 1e-13);

    const HostRows<double> rows = to_rows(B);
    const std::vector<double> all = parts.communicator().concatenate(v.to_host()),
                              product = (B * v).to_host();
    for (std::size_t i = 0; i < product.size(); ++i) {
      double sum = 0;
      for (auto at = rows.offsets[i]; at < rows.offsets[i + 1]; ++at)
        sum += rows.values[at] * all[rows.columns[at]];
      EXPECT_NEAR(sum, product[i], 1e-14);
    }
    expect_error<InputError>([&] { (void)(B * p); }, {"columns"});
    expect_error<InputError>([&] { (void)mixed.assemble(Divergence<0>{}); },
                             {"outside the rectangular"});
  });
}

struct OneAndY {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<2> operator()(const Cell&, const Point& qp) const {
    return {1, qp.position()[1]};
  }
};

TEST(CellValues, AreIntegratedReducedAndExchanged) {
  on_one_and_three([](const Context& parts) {
    const Plate dh(bent_grid(parts), Field{"u", Lagrange<2, 2>{}});
    EXPECT_LT(norm(sum(integrate_by_cell(dh, OneAndY{})) - Vec<2>{2, 1}), 1e-13);
    std::vector<double> numbers(dh.grid().n_cells(), -1);
    for (Index cell = 0; cell < dh.grid().n_owned_cells(); ++cell)
      numbers[cell] = static_cast<double>(dh.grid().global_cell(cell));
    CellData<double> data(dh.grid(), numbers);
    EXPECT_EQ(sum(data), 69 * 70 / 2);
    EXPECT_EQ(dot(data, data), 69 * 70 * 139 / 6);
    EXPECT_DOUBLE_EQ(norm(data), std::sqrt(dot(data, data)));
    data.update_ghosts();
    numbers = data.to_host();
    for (Index cell = 0; cell < dh.grid().n_cells(); ++cell)
      EXPECT_EQ(numbers[cell], dh.grid().global_cell(cell));
  });
}

}  // namespace
}  // namespace cementite::test

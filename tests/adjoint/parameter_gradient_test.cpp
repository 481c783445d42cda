// The last stage of the adjoint method by itself, against integrals in closed form.

#include <gtest/gtest.h>

#include "cementite/fem/adjoint/parameter_gradient.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/field_dofs.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/post/cell_values.hpp"
#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace last_stage {

struct PenalisedShear {
  CellParameter<>::View density;
  CellDataView<const double> plain = {};

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto strain = u.symmetric_gradient();
    return pow(density(qp), 3) * ddot(strain, strain);
  }
};

struct Abscissa {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution&) const {
    return qp.position()[0];
  }
};

TEST(ParameterGradient, MatchesClosedFormsAndRefusesPlainReads) {
  on_one_and_three([](const Context& context) {
    const auto grid = generate_grid<Hexahedron>(context, {4, 3, 2}, {0, 0, 0}, {2, 3, 1});
    const DofHandler dh(grid, Field{"u", Lagrange<1, 3>{}});
    const Assembler cells(dh);
    auto u = allocate_vector(dh);
    interpolate(
        dh, "u",
        [](const Vec<3>& x) {
          return Vec<3>{2 * x[0], 0, 0};
        },
        u);
    const CellParameter density(grid, 0.5), other(grid, 0.5);

    // u . r is 2 rho^3 |strain|^2 in each cell of volume 1/4.
    const PenalisedShear energy{density.view()};
    const CellData<double> slopes = parameter_gradient(cells, from_energy(energy, u), u, density);
    EXPECT_NEAR(minimum(slopes), 1.5, 1e-13);
    EXPECT_NEAR(maximum(slopes), 1.5, 1e-13);

    // The integral of x is 6, and grows with the fourth power of a uniform scale.
    const ShapeParameter shape(dh);
    const auto by_nodes = parameter_gradient(cells, integrand_of(Abscissa{}, u), shape);
    EXPECT_NEAR(dot(by_nodes, shape.values()), 24, 1e-12);

    const auto differentiate = [&](const PenalisedShear& term, const CellParameter<>& by) {
      static_cast<void>(parameter_gradient(cells, from_energy(term, u), u, by));
    };
    expect_error<InputError>([&] { differentiate(energy, other); }, {"no term holds"});
    expect_error<InputError>(
        [&] {
          differentiate({density.view(), density.values().view()}, density);
        },
        {"plain view"});
  });
}

}  // namespace last_stage
}  // namespace cementite::test

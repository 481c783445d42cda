#pragma once

// A square of area 4, and routines that integrate what they hold over it.

#include <cementite.hpp>

#include "support/test.hpp"

namespace cementite::test {

using SquareDofs = DofHandler<Grid<Quadrilateral>, Lagrange<1>>;

inline SquareDofs square(int n = 2) {
  return SquareDofs(generate_grid<Quadrilateral>(context(), {n, n}, {0, 0}, {2, 2}),
                    Field{"u", Lagrange<1>{}});
}

inline Vector<double> constant(const SquareDofs& dofs, double value) {
  auto u = allocate_vector(dofs);
  u.fill(value);
  return u;
}

template <class Integrand>
double mean(const SquareDofs& dofs, const Integrand& integrand) {
  return std::round(1e9 * integrate(dofs, integrand) / 4) / 1e9;
}

struct FieldValue {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_value(u);
  }
};

/// Entry 1 of anything that can be indexed.
template <class Values>
struct SecondEntry {
  Values values;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&) const {
    return values[1];
  }
};

/// The physics of a mass matrix, times an integrand.
template <class Integrand>
struct WeightedMass {
  Integrand weight;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point& qp, const Value& u,
                                  const Gradient&) const {
    return Flux{weight(cell, qp) * u, Absent{}};
  }
};

}  // namespace cementite::test

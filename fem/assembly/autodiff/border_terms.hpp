#pragma once

// Turns an energy or a residual with global unknowns g into ordinary functions of a point, from
// which the assemblers get the border of the tangent one vector at a time.

#include "cementite/core/derivatives.hpp"
#include "cementite/fem/assembly/kernels/dispatch.hpp"
#include "cementite/fem/assembly/point_solution.hpp"
#include "cementite/fem/linalg/products/totals.hpp"

namespace cementite::detail {

/// Converts each entry to the dual type D, as a constant.
template <class D, int N, class S>
CEMENTITE_INLINE Vec<N, D> as_constants(const Vec<N, S>& x) {
  Vec<N, D> result;
  CEMENTITE_UNROLL
  for (int k = 0; k < N; ++k) result[k] = x[k];
  return result;
}

/// Returns g in duals whose derivative is that by entry k.
template <int M, class S>
CEMENTITE_INLINE Vec<M, Dual<S>> seeded_at(int k, const Vec<M, S>& g) {
  Vec<M, Dual<S>> result;
  CEMENTITE_UNROLL
  for (int l = 0; l < M; ++l) result[l] = Dual<S>(g[l], 0, S(l == k ? 1 : 0));
  return result;
}

/// An `fe` that passes on the derivative of each term, or with no `Vector` discards the term.
template <class Vector = void>
struct SlopeOf {
  Vector* fe = nullptr;

  template <class Test>
  struct Row {
    Vector* fe;
    Test i;

    template <class S>
    CEMENTITE_INLINE void operator+=([[maybe_unused]] const S& x) const {
      if constexpr (!std::is_void_v<Vector> && dual_depth<S> != 0) (*fe)(i) += x.derivative();
    }
    template <class S>
    CEMENTITE_INLINE void operator-=(const S& x) const {
      *this += -x;
    }
  };

  template <class Test>
  CEMENTITE_INLINE Row<Test> operator()(const Test& i) const {
    return {fe, i};
  }
};

/// The user's function at the values g. Its `equation` is the density of global equation k.
template <class Energy, int M>
struct EnergyAtGlobals {
  static constexpr int size = M;
  static constexpr bool is_energy = true;

  Energy energy;
  Vec<M> g;

  template <class Cell, class Point, class Solution>
  CEMENTITE_INLINE auto operator()(const Cell& cell, const Point& qp, const Solution& u) const {
    return energy(cell, qp, u, as_constants<typename Solution::Scalar>(g));
  }

  template <class Cell, class Point, class Solution, class S>
  [[nodiscard]] CEMENTITE_INLINE S equation(int k, const Cell& cell, const Point& qp,
                                            const Solution& u, const Vec<M, S>& at) const {
    const auto variables = as_constants<Dual<S>>(variables_of(u));
    const auto constant = solution<typename Solution::OfCell>(variables);
    return Dual<S>(energy(cell, qp, constant, seeded_at(k, at))).derivative();
  }
};

template <class Residual, int M>
struct ResidualAtGlobals {
  static constexpr int size = M;
  static constexpr bool is_energy = false;
  static constexpr bool symmetric = is_symmetric<Residual>;

  Residual residual;
  Vec<M> g;

  template <class Cell, class Point, class Solution, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                   Vector& fe) const {
    Vec<M, typename Solution::Scalar> ge{};
    residual(cell, qp, u, as_constants<typename Solution::Scalar>(g), fe, ge);
  }

  template <class Cell, class Point, class Solution, class S>
  [[nodiscard]] CEMENTITE_INLINE S equation(int k, const Cell& cell, const Point& qp,
                                            const Solution& u, const Vec<M, S>& at) const {
    Vec<M, S> ge{};
    SlopeOf<> discarded;
    residual(cell, qp, u, at, discarded, ge);
    S chosen = 0;
    CEMENTITE_UNROLL
    for (int l = 0; l < M; ++l) chosen = l == k ? ge[l] : chosen;
    return chosen / qp.dV();
  }
};

/// The energy whose gradient is row k of the border.
template <class AtGlobals>
struct BorderRow {
  AtGlobals function;
  int k;

  template <class Cell, class Point, class Solution>
  CEMENTITE_INLINE auto operator()(const Cell& cell, const Point& qp, const Solution& u) const {
    return function.equation(k, cell, qp, u, as_constants<typename Solution::Scalar>(function.g));
  }
};

/// The residual that is column k of the border.
template <class AtGlobals>
struct BorderColumn {
  AtGlobals function;
  int k;

  template <class Cell, class Point, class Solution, class Vector>
  CEMENTITE_INLINE void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                   Vector& fe) const {
    const auto variables = as_constants<Dual<double>>(variables_of(u));
    Vec<AtGlobals::size, Dual<double>> ge{};
    SlopeOf<Vector> slope{&fe};
    function.residual(cell, qp, solution<Cell>(variables), seeded_at(k, function.g), slope, ge);
  }
};

/// Integrates the global equations over one item, as [equation][derivative by g, then the value].
template <class AtGlobals>
struct IntegrateEquations {
  static constexpr int n = AtGlobals::size, width = n * (n + 1);

  struct Integrand {
    AtGlobals function;
    VectorView<const double> u;
  } integrand;
  Index n_owned_cells;
  double* results;

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, GlobalIndex origin) const {
    if (cell.id() >= n_owned_cells) return;
    const auto g = as_variables(integrand.function.g);
    for (const auto& qp : cell.quadrature_points()) {
      const auto variables = as_constants<Dual<double, n>>(variables_at<Cell>(qp, integrand.u));
      repeat<n, false>([&](int k) {
        const auto term =
            integrand.function.equation(k, cell, qp, solution<Cell>(variables), g) * qp.dV();
        double* to = results + origin * width + GlobalIndex{k} * (n + 1);
        CEMENTITE_UNROLL
        for (int l = 0; l < n; ++l) to[l] += term.derivative(l);
        to[n] += term.value();
      });
    }
  }
};

template <class Dofs, class Rule, Domain D, class AtGlobals>
std::vector<double> integrate_equations(const Plans& plans, const AtGlobals& function,
                                        const VectorView<const double>& u) {
  using Body = IntegrateEquations<AtGlobals>;
  const DofHandlerBase& dofs = plans[0]->dofs();
  const char* label = "Cementite::GlobalUnknowns::equations";
  const auto results = allocate_filled<double>(plans[0]->space(), label,
                                               GlobalIndex{count_origins(plans)} * Body::width);
  for_each_item<Dofs, Rule, D>(plans, label,
                               Body{{function, u}, dofs.grid().n_owned_cells(), results.data()});
  return totals(dofs.context(), results, Body::width);
}

}  // namespace cementite::detail

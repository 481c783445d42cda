#pragma once

// A family of routines that carry, branch and declare, and its comparison with whole cells.

#include "assembly/mixed_meshes.hpp"

namespace cementite::test {

using detail::Dependence;

enum class Habit {
  plain,
  branch,      ///< adds only where the components agree, and carries nothing
  advection,   ///< which is not symmetric
  row_sums,    ///< of the mass matrix, into fe
  last_value,  ///< of the trial loop, into fe
  stored_sum,  ///< over the trial functions, into the point data
  length,      ///< of SUPG: a sum in a loop that adds nothing
  b_bar,       ///< means over the cell, in an array that a counter indexes
  maximum,     ///< so far, in a loop that adds
  count,       ///< of the steps of a loop that adds, used by the next
  threshold,   ///< on a counter, which no small slice reaches
  diagonal,    ///< where two counters agree
  early_exit,
  wrong_loop,  ///< adds to fe inside the trial loop
  n_habits
};

template <Habit H>
struct Fixed {
  CEMENTITE_INLINE constexpr operator Habit() const { return H; }
};

template <detail::Number T>
CEMENTITE_INLINE T weighted(T x) {
  return x;
}
template <int N, class T>
CEMENTITE_INLINE auto weighted(const Vec<N, T>& x) {
  auto sum = weighted(x[0]);
  CEMENTITE_UNROLL
  for (int k = 1; k < N; ++k) sum += (k + 1) * weighted(x[k]);
  return sum;
}

/// A mass matrix and a load, with a habit in all cells or in one. Choice is Habit, or Fixed for a
/// compiler to see it.
template <class Choice, bool Symmetric = false>
struct Habitual {
  static constexpr bool symmetric = Symmetric;

  Choice choice;
  Index only = -1;
  double size = 1;  ///< of the habit's terms
  PointDataView<double> state = {};

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    const Habit habit = choice;
    const double on = only < 0 || cell.id() == only ? size : 0;
    double means[192];
    if (habit == Habit::b_bar) {
      for (double& mean : means) mean = 0;
      for (const auto& qp : cell.quadrature_points()) {
        int a = 0;
        for (auto i : cell.test_functions()) means[a++] += weighted(qp.shape_value(i));
      }
    }
    for (const auto& qp : cell.quadrature_points()) {
      double factor = 0;
      if (habit == Habit::length) {
        for (auto i : cell.test_functions()) factor += fabs(weighted(qp.shape_gradient(i))) / 100;
      }
      if (habit == Habit::count) {
        for (auto i : cell.test_functions()) {
          fe(i) += qp.dV();
          factor += 0.01;
        }
      }
      double largest = 0;
      double total = 0;
      int a = 0;
      for (auto i : cell.test_functions()) {
        if (habit == Habit::early_exit && on != 0 && a == 2) break;
        const double v = weighted(qp.shape_value(i)) * qp.dV();
        largest = fmax(largest, v);
        double row = 0;
        double last = 0;
        int b = -1;
        for (auto j : cell.trial_functions()) {
          const double u = weighted(qp.shape_value(j));
          ++b;
          row += v * u;
          last = u;
          if (habit == Habit::branch && i.component() != j.component()) continue;
          if (habit == Habit::wrong_loop) fe(i) += on * v;
          double extra = factor * v * u;
          if (habit == Habit::advection) extra = v * weighted(qp.shape_gradient(j)) / 10;
          if (habit == Habit::b_bar) extra = means[a] * means[b] * qp.dV() / 100;
          if (habit == Habit::maximum) extra = largest * u;
          if (habit == Habit::threshold) extra = b == 5 ? v : 0;
          if (habit == Habit::diagonal) extra = a == b ? v : 0;
          Ke(i, j) += v * u + on * extra;
        }
        fe(i) += v + on * (habit == Habit::row_sums     ? row
                           : habit == Habit::last_value ? last * v
                                                        : 0);
        total = row;
        ++a;
      }
      if constexpr (!Cell::Element::on_facet) {
        state.store(qp, habit == Habit::stored_sum ? on * total + 1 : qp.dV());
      }
    }
  }
};

/// The same routine, which no kernel slices or mirrors.
template <class Routine>
struct Whole : Routine {
  static constexpr bool whole_matrix = true;
};

struct Assembled {
  std::vector<double> matrix, vector, state;
};

inline void expect_same(const std::vector<double>& found, const std::vector<double>& expected,
                        const char* what) {
  ASSERT_EQ(found.size(), expected.size()) << what;
  double scale = 0;
  for (const double value : expected) scale = std::max(scale, std::abs(value));
  for (std::size_t k = 0; k < found.size(); ++k) {
    ASSERT_NEAR(found[k], expected[k], 1e-12 * scale) << what << ", entry " << k;
  }
}

inline void expect_same(const Assembled& found, const Assembled& expected) {
  expect_same(found.matrix, expected.matrix, "K");
  expect_same(found.vector, expected.vector, "f");
  expect_same(found.state, expected.state, "point data");
}

/// Overwrites K and f or, with `Lanes` only, adds to zeros.
template <bool Lanes, class Cells, class Routine>
Assembled assembled(const Cells& cells, const Routine& given, bool overwrite = true) {
  Routine routine = given;
  routine.state = {};
  const auto& dh = cells.dof_handler();
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  std::optional<PointData<double>> state;
  if constexpr (requires { PointData<double>(cells); }) routine.state = state.emplace(cells).view();
  if (overwrite) K.fill(std::nan(""));
  if (overwrite) f.fill(std::nan(""));
  if constexpr (Lanes) {
    detail::AssemblerAccess::run<detail::Output::both, true>(cells, routine, &K, &f, overwrite);
  } else {
    cells.assemble(routine, K, f);
  }
  return {K.to_host().values, f.to_host(), state ? state->to_host() : std::vector<double>{}};
}

/// The same by the whole-cell kernel of the tabulated element.
template <int Dim, int Components, class Choice, bool Symmetric>
Assembled on_whole_cells(const DofHandlerBase& dh, const Habitual<Choice, Symmetric>& routine) {
  return assembled<false>(Assembler(AnyDofs<Dim, Components>(dh)),
                          Whole<Habitual<Habit>>{{routine.choice, routine.only, routine.size}});
}

/// On the host no compiler is asked, so this says what a GPU's has to find.
template <class Cells>
void assume_on_host(const Cells& cells, Dependence dependence) {
  for (const auto& plan : detail::AssemblerAccess::plans(cells)) {
    if (!on_gpu) plan->assumed_dependence = dependence;
  }
}

/// A box of `boxes` per direction, bent so that cells with nodes on their edges are curved.
inline GridBase bent_box(CellKind kind, Index boxes) {
  return {context(), distorted(generate_grid(context(), kind, {boxes}).to_host(), 0.04 / boxes)};
}

}  // namespace cementite::test

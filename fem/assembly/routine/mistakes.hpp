#pragma once

// Checks a routine's signature. Each common mistake gives one compile error that says how to fix
// it.

#include "cementite/core/detail/wrong_ranks.hpp"
#include "cementite/fem/assembly/kernels/dispatch.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {

/// A Ke or fe that a routine can take only by reference.
template <class Local>
struct Uncopyable : Local {
  Uncopyable(const Uncopyable&) = delete;
};

template <Output O, class Routine, class Cell, class Matrix, class Vector>
constexpr bool is_callable() {
  if constexpr (std::is_invocable_v<Routine&, const Cell&, Matrix&, Vector&>) {
    return true;
  } else if constexpr (O == Output::both) {
    return false;
  } else {
    using Local = std::conditional_t<O == Output::matrix, Matrix, Vector>;
    return std::is_invocable_v<Routine&, const Cell&, Local&>;
  }
}

/// Whether the routine has a valid signature. If not, a static_assert has given the reason, and the
/// caller skips the kernels so that no further errors follow.
template <Output O, class Routine, class E>
constexpr bool has_signature() {
  constexpr bool whole_matrix = wants_whole_matrix<Routine>;
  using Cell = typename TabulatedItems<E>::template WholeCell<whole_matrix>;
  using T = typename E::Scalar;
  using Matrix = std::conditional_t<whole_matrix, WholeElementMatrix<T, 1>, LocalMatrix<T, 1>>;
  using Vector = std::conditional_t<whole_matrix, WholeElementVector<T, 1>, LocalVector<T, 1>>;
  if constexpr (is_callable<O, const Routine, Cell, Uncopyable<Matrix>, Uncopyable<Vector>>()) {
    return true;
  } else {
    constexpr bool by_value = is_callable<O, const Routine, Cell, Matrix, Vector>();
    constexpr bool changes = !by_value && is_callable<O, Routine, Cell, Matrix, Vector>();
    static_assert(!by_value, "a routine must take Ke and fe by reference, or it fills a copy");
    static_assert(!changes, "a routine's operator() must be const");
    static_assert(
        by_value || changes,
        "a routine needs template <class Cell, class Matrix, class Vector> "
        "KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const; "
        "it may leave out Ke or fe if only the other is assembled");
    return false;
  }
}

}  // namespace cementite::detail

#pragma once

// Bounds on the dofs of Newton's method, by a projected active-set method (Bertsekas 1982).

#include "cementite/fem/dofs/constraints.hpp"

namespace cementite::detail {

/// Replaces the rows and columns of K that `flags` marks by the magnitude of their diagonal entry,
/// or by K's mean diagonal if that is 0. `flags` has an entry for each local column of K, and this
/// call fills in the ghosts. Throws an InputError if K has dense constraints.
template <class T>
void decouple(const DeviceArray<std::uint8_t>& flags, CsrMatrix<T>& K);

template <class T>
class Bounds {
 public:
  /// The vectors are referred to, and either may be null.
  Bounds(const Vector<T>* lower, const Vector<T>* upper);

  /// Throws an InputError if a vector is gone or not of this map, or if the bounds cross or are
  /// NaN.
  void check(const std::shared_ptr<const IndexMap>& map) const;

  /// Moves the free dofs of u into the bounds.
  void project(const ConstraintHandler& constraints, Vector<T>& u) const;

  /// Finds the active set: the free dofs that a step of Jacobi's method would take out of bounds.
  /// Their rows of the constrained K and r are replaced by ones that lead to the bound.
  void restrict_system(const ConstraintHandler& constraints, const Vector<T>& u, CsrMatrix<T>& K,
                       Vector<T>& r);

  /// Zeroes the active entries of x.
  void zero_active(Vector<T>& x) const;

  /// Keeps the present active set, for `changed` to compare later ones with.
  void remember();
  [[nodiscard]] bool changed() const { return changed_; }

  /// Returns the first dof that is out of bounds, which a constraint must have put there, or -1.
  [[nodiscard]] GlobalIndex first_violation(const ConstraintHandler& constraints,
                                            const Vector<T>& u) const;

  /// A view for kernels.
  struct View {
    const T *lower, *upper;

    [[nodiscard]] CEMENTITE_INLINE double clamp(Index i, double x) const {
      return lower != nullptr && x < lower[i]   ? lower[i]
             : upper != nullptr && x > upper[i] ? upper[i]
                                                : x;
    }
  };

 private:
  [[nodiscard]] View view() const;

  const Vector<T>*lower_, *upper_;
  Referents referents_;
  std::shared_ptr<const IndexMap> columns_;  // keeps Kokkos alive for the arrays
  DeviceArray<std::uint8_t> active_, remembered_;
  bool changed_ = false;
};

}  // namespace cementite::detail

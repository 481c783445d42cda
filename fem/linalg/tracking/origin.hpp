#pragma once

// Tracks how a vector's values relate to constraints. This header needs no Kokkos.

#include <cstdint>
#include <optional>

namespace cementite::detail {

/// The provenance of a vector's values. Copies and axpby propagate it, so that `solve` and `apply`
/// can tell an assembled load from a vector that must not be constrained again.
struct Origin {
  /// The vector contains a product with a constrained operator, as f - K u does. Its constrained
  /// rows are then consistent with those of K, and a solve uses the vector unchanged.
  bool product = false;

  /// The vector is a linear combination of solutions under homogeneous constraints, with the
  /// dependent dofs filled in.
  bool correction = false;

  /// The vector is a linear combination of residuals that `apply_zero` has condensed.
  bool residual = false;

  /// Set if the vector contains a lifted load, that is, one to which nonzero prescribed values have
  /// been applied. Holds a hash of this part's entries, which stops matching once they are
  /// overwritten.
  std::optional<std::uint64_t> lifted = std::nullopt;
};

/// Gives the library access to a Vector's Origin.
struct VectorAccess {
  template <class Vector>
  static auto& origin(Vector& x) {
    return x.origin_;
  }
};

}  // namespace cementite::detail

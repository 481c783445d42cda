#pragma once

// This header needs no Kokkos.

#include <cstdint>
#include <optional>

namespace cementite::detail {

/// What constraints have had to do with a vector's values. Copies and axpby pass it on, so it
/// tells a load from what only looks like one.
struct Origin {
  /// A constrained operator's product has gone into it, as into f - K u. Its constrained rows then
  /// mean what K's do, and a solve takes it as it is.
  bool product = false;

  /// It is a multiple of a solution under homogeneous constraints, with its tied dofs filled in.
  bool correction = false;

  /// It is a sum of multiples of residuals that apply_zero has treated.
  bool residual = false;

  /// Set if a load with prescribed values has gone into it: the checksum of this part's entries,
  /// which no longer fits once they are overwritten in any way.
  std::optional<std::uint64_t> lifted = std::nullopt;
};

struct VectorAccess {
  template <class Vector>
  static auto& origin(Vector& x) {
    return x.origin_;
  }
};

}  // namespace cementite::detail

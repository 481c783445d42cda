#pragma once

#include "cementite/core/kokkos.hpp"

namespace cementite {

/// Names the dof handler's field number F in a routine: `cell.test_functions(field<1>)`.
template <int F>
struct FieldIndex {};

#ifdef __CUDA_ARCH__
template <int F>
__device__ constexpr FieldIndex<F> field{};
#else
template <int F>
inline constexpr FieldIndex<F> field{};
#endif

}  // namespace cementite

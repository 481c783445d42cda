#pragma once

// The tag with which a routine selects a field at compile time.

#include "cementite/core/kokkos.hpp"

namespace cementite {
namespace detail {

/// The type of `field<F>`.
template <int F>
struct FieldIndex {};

}  // namespace detail

// `field<F>` names the dof handler's field number F: `cell.test_functions(field<1>)`. Device code
// cannot refer to a host variable, so the device pass has its own definition.
#ifdef __CUDA_ARCH__
template <int F>
__device__ constexpr detail::FieldIndex<F> field{};
#else
template <int F>
inline constexpr detail::FieldIndex<F> field{};
#endif

}  // namespace cementite

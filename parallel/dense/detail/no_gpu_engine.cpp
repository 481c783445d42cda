// Replaces cuda_engine.cpp in a build without CUDA.

#include "cementite/parallel/dense/detail/engine.hpp"

namespace cementite::detail {

std::unique_ptr<Engine> make_gpu_engine(std::optional<int>, void*) {
  throw InputError("this build has no GPU; take the host, or build with a Kokkos that has CUDA");
}

bool lies_on_a_gpu(const void*) { return false; }

}  // namespace cementite::detail

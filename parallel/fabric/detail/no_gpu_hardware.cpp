// Replaces the cuda_*.cpp files in a build without CUDA.

#include "cementite/core/error.hpp"
#include "cementite/parallel/fabric/detail/hardware.hpp"

namespace cementite::detail {

std::unique_ptr<Hardware> make_gpu_hardware(int) { throw Error("this build has no GPU"); }

}  // namespace cementite::detail

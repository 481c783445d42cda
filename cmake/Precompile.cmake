# Most sources spend longer on other libraries' headers than on their own code. nvcc cannot
# precompile them. CMAKE_DISABLE_PRECOMPILE_HEADERS turns this off.

function(cementite_precompile target)
  if(Kokkos_ENABLE_CUDA)
    return()
  endif()
  if(ARGV1 STREQUAL "REUSE_FROM")
    target_precompile_headers(${target} ${ARGN})
  else()
    target_precompile_headers(
      ${target} PRIVATE <algorithm> <array> <chrono> <cmath> <complex> <filesystem> <functional>
      <iomanip> <iostream> <map> <memory> <numeric> <optional> <random> <set> <span> <sstream>
      <string> <vector> ${ARGN})
  endif()
endfunction()

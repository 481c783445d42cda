# Finds Kokkos and wraps it in the target Cementite::kokkos.
find_package(Kokkos REQUIRED)

set(_cementite_least_kokkos 3.4)
if(Kokkos_ENABLE_CUDA)
  set(_cementite_least_kokkos 4.7.1)
endif()
# Debian's states no version of its own, and is 3.4.
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS _cementite_least_kokkos)
  message(FATAL_ERROR "Cementite needs Kokkos 3.4 or later, and for CUDA 4.7.01 or later, but \
${Kokkos_DIR} has ${Kokkos_VERSION}. Set Kokkos_ROOT to a newer one.")
endif()

if(NOT TARGET Cementite::kokkos)
  add_library(Cementite::kokkos INTERFACE IMPORTED)
  if(Kokkos_INCLUDE_DIRS AND Kokkos_LIBRARIES MATCHES "trilinos")
    # Debian's Kokkos::kokkos names an include folder that does not exist.
    target_include_directories(Cementite::kokkos INTERFACE ${Kokkos_INCLUDE_DIRS})
    target_link_libraries(Cementite::kokkos INTERFACE ${Kokkos_LIBRARIES})
  else()
    target_link_libraries(Cementite::kokkos INTERFACE Kokkos::kokkos)
  endif()
  if(Kokkos_ENABLE_CUDA)
    find_package(CUDAToolkit 12.0 REQUIRED)
    target_link_libraries(Cementite::kokkos INTERFACE CUDA::cudart)
    # Otherwise nvcc only warns of a host call in a kernel, and drops the kernel's body.
    target_compile_options(Cementite::kokkos INTERFACE "SHELL:-Werror cross-execution-space-call")
  endif()
endif()

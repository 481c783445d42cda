# Finds Kokkos and wraps it in the target Cementite::kokkos.
find_package(Kokkos REQUIRED)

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
    find_package(CUDAToolkit REQUIRED)
    target_link_libraries(Cementite::kokkos INTERFACE CUDA::cusparse CUDA::cublas)
    # Otherwise nvcc only warns of a host call in a kernel, and drops the kernel's body.
    target_compile_options(Cementite::kokkos INTERFACE "SHELL:-Werror cross-execution-space-call")
  endif()
endif()

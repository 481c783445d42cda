target_sources(cementite PRIVATE halo_traffic.cpp)
target_sources(
  cementite_host
  PRIVATE cases.cpp check_copies.cpp fabric.cpp outliers.cpp run_case.cpp traffic.cpp
          detail/buffers.cpp detail/csv.cpp detail/host_hardware.cpp detail/measurement.cpp
          detail/routes.cpp)
if(Kokkos_ENABLE_CUDA)
  target_sources(cementite PRIVATE detail/cuda_fabric.cpp detail/cuda_hardware.cpp
                                   detail/cuda_pools.cpp)
  target_link_libraries(cementite PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(cementite_host PRIVATE detail/no_gpu_hardware.cpp)
endif()

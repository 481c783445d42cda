if(Kokkos_ENABLE_CUDA)
  add_executable(cuda_kernel main.cpp)
  target_link_libraries(cuda_kernel PRIVATE Cementite::fem Eigen3::Eigen)
endif()

cementite_add_tests(solvers direct_test.cpp fields_test.cpp krylov_test.cpp linear_solver_test.cpp
                    reference_test.cpp solve_test.cpp)
target_link_libraries(test_solvers PRIVATE Eigen3::Eigen)
# Eigen serves on the host only, and nvcc cannot compile its dense LU for a GPU.
if(Kokkos_ENABLE_CUDA)
  target_compile_definitions(test_solvers PRIVATE EIGEN_NO_CUDA)
endif()

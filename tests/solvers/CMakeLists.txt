cementite_add_tests(solvers fields_test.cpp krylov_test.cpp linear_solver_test.cpp
                    reference_test.cpp solve_test.cpp)
target_link_libraries(test_solvers PRIVATE Eigen3::Eigen)
# Eigen serves on the host only, and nvcc cannot compile its dense LU for a GPU.
set_source_files_properties(krylov_test.cpp PROPERTIES COMPILE_DEFINITIONS EIGEN_NO_CUDA)

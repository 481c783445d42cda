cementite_add_tests(solvers fields_test.cpp krylov_test.cpp linear_solver_test.cpp
                    reference_test.cpp solve_test.cpp)
target_link_libraries(test_solvers PRIVATE Eigen3::Eigen)

cementite_add_tests(solvers solve_test.cpp reference_test.cpp)
target_link_libraries(test_solvers PRIVATE Eigen3::Eigen)

cementite_add_tests(solvers solve_test.cpp)

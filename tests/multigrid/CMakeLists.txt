cementite_add_tests(multigrid amg_test.cpp convergence_test.cpp parts_test.cpp problems.cpp)

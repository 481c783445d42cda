cementite_add_tests(multigrid amg_test.cpp convergence_test.cpp geometric_test.cpp
                    parts_test.cpp problems.cpp)
target_link_libraries(test_multigrid PRIVATE test_parts_support)

cementite_add_tests(hanging constraints_test.cpp facets_test.cpp problems.cpp solvers_test.cpp
                    ../dofs/meshes.cpp)
target_link_libraries(test_hanging PRIVATE test_parts_support)
cementite_add_mpi_test(hanging_on_3_ranks 3 test_hanging)

cementite_add_tests(piola assembly_test.cpp constraints_test.cpp results_test.cpp solvers_test.cpp
                    ../dofs/meshes.cpp)
target_link_libraries(test_piola PRIVATE test_parts_support)

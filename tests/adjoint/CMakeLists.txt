cementite_add_tests(adjoint parameter_gradient_test.cpp steady_test.cpp steps_test.cpp
                            symmetric_test.cpp)
target_link_libraries(test_adjoint PRIVATE test_meshes test_parts_support)
cementite_add_mpi_test(adjoint_on_3_ranks 3 test_adjoint)

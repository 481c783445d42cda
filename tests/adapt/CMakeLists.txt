cementite_add_tests(adapt adapt_test.cpp measures.cpp parts_test.cpp ../dofs/meshes.cpp)
target_link_libraries(test_adapt PRIVATE test_parts_support)
cementite_add_mpi_test(adapt_on_3_ranks 3 test_adapt)

# It shares the weak forms and the harness of the tests on several parts.
cementite_add_tests(modes modes_test.cpp pod_test.cpp shift_invert_test.cpp)
target_link_libraries(test_modes PRIVATE test_parts_support)
cementite_add_mpi_test(modes_on_4_ranks 4 test_modes)

# The checks and the reference need no Kokkos, which spares them the GPU compiler.
cementite_add_host_objects(assembly_checks assembly_test.cpp reference.cpp)
target_link_libraries(assembly_checks PUBLIC test_meshes)

cementite_add_tests(assembly cells_view_test.cpp patch_cases.cpp row_cases.cpp tile_cases.cpp)
target_link_libraries(test_assembly PRIVATE assembly_checks)
cementite_add_tests(matrix_free matrix_free_test.cpp matrix_free_elements_test.cpp)
cementite_add_tests(mixed device_traps_test.cpp interface_test.cpp mixed_test.cpp)
target_link_libraries(test_mixed PRIVATE test_meshes)
cementite_add_tests(differential carried_test.cpp differential_test.cpp kernel_choice_test.cpp)
target_link_libraries(test_differential PRIVATE test_meshes)
cementite_add_tests(automatic automatic_test.cpp)

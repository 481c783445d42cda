cementite_add_tests(vtu picture_test.cpp vtu_test.cpp)
if(VTK_FOUND)
  target_compile_definitions(test_vtu PRIVATE CEMENTITE_HAVE_VTK)
  target_link_libraries(test_vtu PRIVATE ${VTK_LIBRARIES})
endif()

# They need no Kokkos, which spares them the GPU compiler.
add_library(reader_checks OBJECT mesh_files.cpp abaqus_test.cpp gmsh_test.cpp read_test.cpp
                                 vtk_input_test.cpp)
target_link_libraries(reader_checks PUBLIC test_fixtures)
cementite_precompile(reader_checks REUSE_FROM test_fixtures)
cementite_add_tests(read read_grid_test.cpp)
target_link_libraries(test_read PRIVATE reader_checks)

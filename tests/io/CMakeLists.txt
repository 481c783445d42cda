cementite_add_tests(vtu picture_test.cpp vtkhdf_test.cpp vtu_test.cpp)
if(VTK_FOUND)
  target_compile_definitions(test_vtu PRIVATE CEMENTITE_HAVE_VTK)
  target_link_libraries(test_vtu PRIVATE ${VTK_LIBRARIES})
endif()

# They need no Kokkos, which spares them the GPU compiler.
cementite_add_host_objects(reader_checks mesh_files.cpp abaqus_test.cpp checks_test.cpp
                           gmsh_test.cpp read_test.cpp vtk_input_test.cpp)
cementite_add_tests(read fingerprint_test.cpp read_grid_test.cpp)
target_link_libraries(test_read PRIVATE reader_checks)

# scripts/test installs the current releases of meshio and VTK there.
if(TARGET heat)
  add_test(NAME current_readers
           COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$0\" \"$@\"" ${PROJECT_BINARY_DIR}/readers/bin/python
                   ${CMAKE_CURRENT_SOURCE_DIR}/current_readers_test.py ${PROJECT_BINARY_DIR}/bin)
  set_tests_properties(current_readers PROPERTIES SKIP_RETURN_CODE 77)
endif()

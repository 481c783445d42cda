target_sources(cementite PRIVATE vtu.cpp vtu_series.cpp)
target_sources(cementite_host PRIVATE detail/output_file.cpp detail/vtk_cells.cpp
                                      detail/vtk_mesh.cpp detail/vtk_writer.cpp)
if(ZLIB_FOUND)
  set_source_files_properties(detail/vtk_writer.cpp TARGET_DIRECTORY cementite_host
                              PROPERTIES COMPILE_DEFINITIONS CEMENTITE_HAVE_ZLIB)
  target_link_libraries(cementite_host PRIVATE ZLIB::ZLIB)
  target_link_libraries(cementite PRIVATE ZLIB::ZLIB)
endif()
target_sources(cementite_host PRIVATE
  read_mesh.cpp detail/file_mesh.cpp detail/input_file.cpp detail/node_order.cpp
  detail/orientation.cpp
  detail/msh_cursor.cpp detail/msh_mesh.cpp detail/msh_parser.cpp detail/msh_types.cpp)

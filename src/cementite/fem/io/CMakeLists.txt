target_sources(cementite PRIVATE checkpoint.cpp picture.cpp vtu.cpp vtu_series.cpp
                                 detail/mesh_fingerprint.cpp detail/set_classes.cpp)
target_sources(cementite_host PRIVATE detail/vtk_cells.cpp
                                      detail/pvtu.cpp detail/record_file.cpp
                                      detail/vtk_mesh.cpp detail/vtk_writer.cpp)
if(ZLIB_FOUND)
  set_source_files_properties(detail/vtk_writer.cpp TARGET_DIRECTORY cementite_host
                              PROPERTIES COMPILE_DEFINITIONS CEMENTITE_HAVE_ZLIB)
  target_link_libraries(cementite_host PRIVATE ZLIB::ZLIB)
  target_link_libraries(cementite PRIVATE ZLIB::ZLIB)
endif()
target_sources(cementite_host PRIVATE
  read_mesh.cpp detail/file_mesh.cpp detail/input_file.cpp detail/node_order.cpp
  read_options.cpp detail/collapsed_cells.cpp
  detail/checks/contacts.cpp detail/checks/duplicates.cpp detail/checks/facet_matching.cpp
  detail/checks/mend_mesh.cpp detail/checks/piece_tree.cpp detail/checks/surface_pieces.cpp
  detail/inp_features.cpp detail/inp_sections.cpp
  detail/inp_lines.cpp detail/inp_mesh.cpp detail/inp_model.cpp detail/inp_parser.cpp
  detail/inp_types.cpp detail/child_process.cpp detail/vtk_reader.cpp
  detail/msh_cursor.cpp detail/msh_mesh.cpp detail/msh_parser.cpp detail/msh_types.cpp)
if(NetCDF_FOUND)
  target_sources(cementite_host PRIVATE detail/exodus.cpp)
  target_include_directories(cementite_host SYSTEM PRIVATE ${NetCDF_INCLUDE_DIR})
  target_link_libraries(cementite PRIVATE ${NetCDF_LIBRARY})
else()
  target_sources(cementite_host PRIVATE detail/no_exodus.cpp)
endif()
target_sources(cementite PRIVATE matrix_market.cpp)
target_sources(cementite_host PRIVATE detail/mtx_file.cpp detail/mtx_reader.cpp
                                      detail/mtx_writer.cpp)

# A target of its own, so that no other source sees VTK's headers and flags.
add_library(cementite_vtk OBJECT detail/vtk_library.cpp)
target_compile_features(cementite_vtk PRIVATE cxx_std_20)
target_include_directories(cementite_vtk PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_sources(cementite PRIVATE $<TARGET_OBJECTS:cementite_vtk>)
if(VTK_FOUND)
  target_sources(cementite_vtk PRIVATE detail/picture/draw.cpp detail/picture/parse_vtu.cpp
                                       detail/picture/raster.cpp detail/picture/scene.cpp)
  target_compile_definitions(cementite_vtk PRIVATE CEMENTITE_HAVE_VTK)
  target_link_libraries(cementite_vtk PRIVATE ${VTK_LIBRARIES})
  foreach(library IN LISTS VTK_LIBRARIES)
    target_link_libraries(cementite INTERFACE $<LINK_ONLY:${library}>)
  endforeach()
else()
  target_sources(cementite_vtk PRIVATE detail/picture/no_pictures.cpp)
endif()

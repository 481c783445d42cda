cementite_sources(cementite_fem read_grid.cpp)
cementite_sources(cementite_host
  deck.cpp read_mesh.cpp read_options.cpp
  abaqus/inp_features.cpp abaqus/inp_lines.cpp abaqus/inp_mesh.cpp abaqus/inp_model.cpp
  abaqus/inp_parser.cpp abaqus/inp_sections.cpp abaqus/inp_ties.cpp abaqus/inp_types.cpp
  checks/contacts.cpp checks/duplicates.cpp checks/facet_matching.cpp checks/mend_mesh.cpp
  checks/body_ties.cpp checks/piece_tree.cpp checks/surface_pieces.cpp
  detail/collapsed_cells.cpp detail/file_mesh.cpp detail/node_order.cpp
  gmsh/msh_cursor.cpp gmsh/msh_mesh.cpp gmsh/msh_parser.cpp gmsh/msh_types.cpp
  vtk/vtk_library.cpp vtk/vtk_reader.cpp)

if(NetCDF_FOUND)
  cementite_sources(cementite_host exodus/exodus.cpp)
  target_include_directories(cementite_host SYSTEM PRIVATE ${NetCDF_INCLUDE_DIR})
  target_link_libraries(cementite_fem PRIVATE ${NetCDF_LIBRARY})
else()
  cementite_sources(cementite_host exodus/no_exodus.cpp)
endif()

# VTK's readers run in a program of their own, whose executable the library holds as an array.
if(VTK_FOUND)
  add_executable(cementite_vtk_program)
  cementite_sources(cementite_vtk_program vtk/vtk_program.cpp
                                          ${PROJECT_SOURCE_DIR}/core/files/text_lines.cpp)
  target_compile_features(cementite_vtk_program PRIVATE cxx_std_20)
  target_include_directories(cementite_vtk_program PRIVATE ${cementite_include})
  target_link_libraries(cementite_vtk_program PRIVATE VTK::IOLegacy VTK::IOXML VTK::IOXMLParser)
  target_link_options(cementite_vtk_program PRIVATE -s)
  set_target_properties(cementite_vtk_program PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_vtk_program.cpp)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:cementite_vtk_program> -DSOURCE=${embedded}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/vtk/embed_program.cmake
    DEPENDS cementite_vtk_program vtk/embed_program.cmake
    VERBATIM)
  cementite_add_objects(cementite_embedded cementite_fem)
  target_sources(cementite_embedded PRIVATE ${embedded})
else()
  cementite_sources(cementite_host vtk/no_vtk_program.cpp)
endif()

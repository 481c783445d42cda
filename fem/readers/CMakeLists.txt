cementite_sources(cementite_host
  read_mesh.cpp read_options.cpp
  abaqus/inp_features.cpp abaqus/inp_lines.cpp abaqus/inp_mesh.cpp abaqus/inp_model.cpp
  abaqus/inp_parser.cpp abaqus/inp_sections.cpp abaqus/inp_types.cpp
  checks/contacts.cpp checks/duplicates.cpp checks/facet_matching.cpp checks/mend_mesh.cpp
  checks/piece_tree.cpp checks/surface_pieces.cpp
  detail/collapsed_cells.cpp detail/file_mesh.cpp detail/node_order.cpp
  gmsh/msh_cursor.cpp gmsh/msh_mesh.cpp gmsh/msh_parser.cpp gmsh/msh_types.cpp
  vtk/child_process.cpp vtk/vtk_reader.cpp)

if(NetCDF_FOUND)
  cementite_sources(cementite_host exodus/exodus.cpp)
  target_include_directories(cementite_host SYSTEM PRIVATE ${NetCDF_INCLUDE_DIR})
  target_link_libraries(cementite_fem PRIVATE ${NetCDF_LIBRARY})
else()
  cementite_sources(cementite_host exodus/no_exodus.cpp)
endif()

cementite_add_objects(cementite_vtk cementite_fem)
cementite_sources(cementite_vtk vtk/vtk_library.cpp)
if(VTK_FOUND)
  target_compile_definitions(cementite_vtk PRIVATE CEMENTITE_HAVE_VTK)
  target_link_libraries(cementite_vtk PRIVATE ${VTK_LIBRARIES})
  foreach(library IN LISTS VTK_LIBRARIES)
    target_link_libraries(cementite_fem INTERFACE $<LINK_ONLY:${library}>)
  endforeach()
endif()

target_sources(cementite PRIVATE vtu.cpp)
target_sources(cementite_host PRIVATE detail/output_file.cpp detail/vtk_cells.cpp
                                      detail/vtk_piece.cpp)
target_sources(cementite_host PRIVATE read_mesh.cpp detail/msh_cursor.cpp detail/msh_mesh.cpp
                                      detail/msh_parser.cpp detail/orientation.cpp)

cementite_add_tests(vtu vtu_test.cpp)
cementite_add_tests(read mesh_files.cpp abaqus_test.cpp gmsh_test.cpp read_grid_test.cpp
                    read_test.cpp vtk_input_test.cpp)

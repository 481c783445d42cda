cementite_add_example(thick_pipe main.cpp)
target_compile_definitions(thick_pipe
                           PRIVATE PIPE_MESH="${PROJECT_SOURCE_DIR}/tests/data/meshes/pipe-hex27-v41.msh")

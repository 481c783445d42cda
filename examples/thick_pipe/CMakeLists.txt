add_executable(thick_pipe main.cpp)
target_link_libraries(thick_pipe PRIVATE Cementite::fem)
target_compile_definitions(thick_pipe
                           PRIVATE PIPE_MESH="${PROJECT_SOURCE_DIR}/tests/data/meshes/pipe-hex27-v41.msh")

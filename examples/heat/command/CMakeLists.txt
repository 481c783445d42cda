cementite_add_host_library(heat_host options.cpp)
add_executable(heat main.cpp own_kernels.cpp shared_kernels.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1) # it runs no element routine
target_link_libraries(heat PRIVATE heat_host command)
cementite_precompile(heat REUSE_FROM cementite_fem)
install(TARGETS heat OPTIONAL)

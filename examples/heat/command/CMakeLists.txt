cementite_add_host_library(heat_host options.cpp)
add_executable(heat flows.cpp main.cpp own_kernels.cpp radiation.cpp shared_kernels.cpp)
# They run no element routine.
set_source_files_properties(flows.cpp main.cpp radiation.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(heat PRIVATE heat_host command)
cementite_precompile(heat REUSE_FROM cementite_fem)
install(TARGETS heat OPTIONAL)

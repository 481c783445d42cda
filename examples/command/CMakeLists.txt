# What the commands share. Without these two packages, there are no commands.
find_package(CLI11 2.1 QUIET)
find_package(nlohmann_json 3.9 QUIET)
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  return()
endif()

# For options and reports. They need no Kokkos, which spares them the GPU compiler, and no speed.
function(cementite_add_host_library name)
  add_library(${name} STATIC)
  cementite_sources(${name} ${ARGN})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PUBLIC ${cementite_include} ${PROJECT_SOURCE_DIR}/examples)
endfunction()

cementite_add_host_library(command_text command_line.cpp launch.cpp options.cpp progress.cpp
                           refinement.cpp report.cpp)
target_link_libraries(command_text PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_library(command STATIC accuracy.cpp run.cpp sections.cpp)
target_compile_options(command PRIVATE -O1) # it only calls the library
target_link_libraries(command PUBLIC command_text Cementite::fem)
cementite_precompile(command REUSE_FROM cementite_fem)

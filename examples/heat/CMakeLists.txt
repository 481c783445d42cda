add_executable(tutorial tutorial.cpp)
target_link_libraries(tutorial PRIVATE Cementite::cementite)

find_package(CLI11 2.1 QUIET)
find_package(nlohmann_json 3.9 QUIET)
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  return()
endif()

# These need no Kokkos, which spares them the GPU compiler, and no speed.
add_library(heat_text OBJECT options.cpp report.cpp)
target_compile_features(heat_text PRIVATE cxx_std_20)
target_compile_options(heat_text PRIVATE -O0)
target_include_directories(heat_text PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(heat_text PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(heat kernels_hexahedron.cpp kernels_line_triangle.cpp kernels_quadrilateral.cpp
                    kernels_tetrahedron.cpp main.cpp $<TARGET_OBJECTS:heat_text>)
target_link_libraries(heat PRIVATE Cementite::cementite)
install(TARGETS heat OPTIONAL)

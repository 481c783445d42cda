# Objects of their own, so that the GPU compiler never sees them.
add_library(benchmark_read_objects OBJECT read.cpp read_box.cpp)
target_compile_features(benchmark_read_objects PUBLIC cxx_std_20)
target_include_directories(benchmark_read_objects PRIVATE ${cementite_include})
add_executable(benchmark_read)
target_link_libraries(benchmark_read PRIVATE benchmark_read_objects Cementite::cementite)

find_package(CLI11 2.1 QUIET)
find_package(nlohmann_json 3.9 QUIET)
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  return()
endif()

# The headline figure is that of the tutorial's own routine, so cut it from the tutorial.
set(tutorial ${PROJECT_SOURCE_DIR}/examples/heat/tutorial.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tutorial})
file(READ ${tutorial} source)
if(NOT source MATCHES "\nstruct Heat {.*\n};\n")
  message(FATAL_ERROR "${tutorial} has no struct Heat for the benchmark to time")
endif()
set(routine "${CMAKE_MATCH_0}")
file(CONFIGURE OUTPUT tutorial_routine.hpp CONTENT "@routine@" @ONLY)

# These need no Kokkos, which spares them the GPU compiler, and no speed.
add_library(benchmark_text STATIC)
cementite_sources(benchmark_text options.cpp parts/figures.cpp peers.cpp report.cpp solve/table.cpp)
target_compile_features(benchmark_text PUBLIC cxx_std_20)
target_compile_options(benchmark_text PRIVATE -O0)
target_include_directories(benchmark_text PRIVATE ${cementite_include})
target_link_libraries(benchmark_text PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(benchmark bench.cpp carrying.cpp edge_elements.cpp elasticity.cpp high_order.cpp
                         how_to.cpp main.cpp hyperelasticity.cpp matrix_free.cpp tabulated.cpp
                         tetrahedra.cpp trilinear.cpp)
target_include_directories(benchmark PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(benchmark PRIVATE Cementite::cementite benchmark_text)

add_executable(benchmark_solve solve/hard_problems.cpp solve/main.cpp solve/problems.cpp)
target_compile_definitions(
  benchmark_solve PRIVATE CEMENTITE_HEAT_SINK="${PROJECT_SOURCE_DIR}/tests/data/meshes/heat-sink.msh")
target_link_libraries(benchmark_solve PRIVATE Cementite::cementite benchmark_text)

add_executable(benchmark_parts parts/main.cpp)
target_include_directories(benchmark_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(benchmark_parts PRIVATE Cementite::cementite benchmark_text)

add_executable(benchmark_explicit explicit.cpp)
target_link_libraries(benchmark_explicit PRIVATE Cementite::cementite benchmark_text)

add_executable(benchmark_adapt)
cementite_sources(benchmark_adapt adapt/fichera.cpp adapt/main.cpp adapt/refinement.cpp)
target_link_libraries(benchmark_adapt PRIVATE Cementite::fem benchmark_text)

add_executable(benchmark_adjoint adjoint/main.cpp)
target_link_libraries(benchmark_adjoint PRIVATE Cementite::fem benchmark_text)
cementite_precompile(benchmark_adjoint REUSE_FROM cementite_fem)

foreach(program benchmark benchmark_adapt benchmark_explicit benchmark_solve benchmark_parts)
  cementite_precompile(${program} REUSE_FROM cementite_fem)
endforeach()

if(Kokkos_ENABLE_CUDA AND MPI_CXX_FOUND)
  add_executable(benchmark_fabric fabric.cpp)
  target_link_libraries(benchmark_fabric PRIVATE Cementite::cementite benchmark_text)
endif()

add_subdirectory(gemm)
add_subdirectory(peers)

# Sources that need no Kokkos go to cementite_host, which spares them the GPU compiler.
add_library(cementite_host OBJECT)
target_compile_features(cementite_host PRIVATE cxx_std_20)
target_include_directories(cementite_host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cementite_host PRIVATE Eigen3::Eigen)

add_library(cementite STATIC $<TARGET_OBJECTS:cementite_host>)
add_library(Cementite::cementite ALIAS cementite)
target_compile_features(cementite PUBLIC cxx_std_20)
target_include_directories(cementite PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(cementite PUBLIC Cementite::kokkos)

cementite_precompile(cementite_host)
cementite_precompile(cementite <Kokkos_Core.hpp>)

foreach(folder core parallel fem/elements fem/grid fem/linalg fem/dofs fem/assembly fem/solvers
               fem/post fem/io)
  add_subdirectory(cementite/${folder})
endforeach()

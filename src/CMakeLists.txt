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

# A folder's sources are compiled as one, since nvcc takes far longer over Kokkos's headers than over
# one of them. So their internal names must differ. CMAKE_UNITY_BUILD=OFF compiles each by itself.
if(NOT DEFINED CMAKE_UNITY_BUILD OR CMAKE_UNITY_BUILD)
  set_target_properties(cementite PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(cementite PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources cementite SOURCES)
  foreach(source IN LISTS sources)
    if(NOT source MATCHES "/cuda_[a-z]*\\.cpp$" AND source MATCHES
       ".*/cementite/(core|parallel|fem/solvers/detail/multigrid|fem/solvers/detail|fem/[a-z]*)/")
      string(REPLACE "/" "_" group ${CMAKE_MATCH_1})
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endif()

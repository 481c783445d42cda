# The library's targets, and the functions with which its folders add their sources.

# Include lines start with cementite/, as they do in an installation. The build has that tree as links.
set(cementite_include ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${cementite_include}/cementite)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/cementite.hpp ${cementite_include}/cementite.hpp SYMBOLIC)
foreach(path core parallel fem parallel/dense/gemm.h parallel/dense/gemm.f90)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${cementite_include}/cementite/${name} SYMBOLIC)
endforeach()

# Adds the target cementite_<name>, which users know as Cementite::<name>.
function(cementite_add_library name type)
  add_library(cementite_${name} ${type})
  add_library(Cementite::${name} ALIAS cementite_${name})
  set_target_properties(cementite_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS cementite_${name} EXPORT CementiteTargets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# Adds a part of `library` that is compiled without Kokkos's flags, and so without nvcc. The
# headers and flags of a third party that is linked to it reach no other source.
function(cementite_add_objects name library)
  add_library(${name} OBJECT)
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_include_directories(${name} PRIVATE ${cementite_include})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# Adds sources to a target. Those that one CMakeLists.txt adds are compiled as one (a unity build),
# since headers take the compiler longer than most sources do. So their internal names must differ.
# CMAKE_UNITY_BUILD=OFF compiles each by itself.
function(cementite_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT DEFINED CMAKE_UNITY_BUILD OR CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME group)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endif()
endfunction()

# All but the fabric test and the placement planner.
cementite_add_library(fem STATIC)
target_compile_features(cementite_fem PUBLIC cxx_std_20)
target_include_directories(cementite_fem PUBLIC $<BUILD_INTERFACE:${cementite_include}>)
target_link_libraries(cementite_fem PUBLIC Cementite::kokkos)
cementite_precompile(cementite_fem <Kokkos_Core.hpp>)

cementite_add_objects(cementite_host cementite_fem)
target_link_libraries(cementite_host PRIVATE Eigen3::Eigen)
cementite_precompile(cementite_host)

cementite_add_library(cementite INTERFACE)
target_link_libraries(cementite_cementite INTERFACE cementite_fabric cementite_placement cementite_fem)

# Finds MFEM by its CMake package, or else an install that its makefile made, as conda-forge's is.
# Sets MFEM_FOUND, MFEM_INCLUDE_DIRS and MFEM_LIBRARIES.
find_package(MFEM QUIET CONFIG)
if(MFEM_FOUND)
  return()
endif()

find_path(MFEM_INCLUDE_DIRS mfem.hpp)
find_library(MFEM_LIBRARY mfem)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MFEM REQUIRED_VARS MFEM_LIBRARY MFEM_INCLUDE_DIRS)
if(MFEM_FOUND)
  # What it was built against lies beside it, if at all.
  get_filename_component(folder ${MFEM_LIBRARY} DIRECTORY)
  file(GLOB companions ${folder}/libHYPRE.so ${folder}/libmpi.so ${folder}/libstdc++.so.6)
  set(MFEM_LIBRARIES ${MFEM_LIBRARY} ${companions})
endif()

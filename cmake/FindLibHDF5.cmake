# Finds HDF5's C library, in 1.10.7, 1.12.1 or later: those can open a file without locking it.
# Sets LibHDF5_FOUND, LibHDF5_INCLUDE_DIR, LibHDF5_LIBRARY and LibHDF5_PARALLEL. CMake's own module
# needs the language C, and VTK's package may already have run it for another flavour.

find_path(LibHDF5_INCLUDE_DIR hdf5.h HINTS ${HDF5_ROOT} ENV HDF5_ROOT
          PATH_SUFFIXES include hdf5/serial)

if(LibHDF5_INCLUDE_DIR)
  # The library must be the header's flavour. On Debian that is the serial one, which netCDF uses too.
  if(LibHDF5_INCLUDE_DIR MATCHES "/hdf5/serial$")
    find_library(LibHDF5_LIBRARY hdf5_serial)
  else()
    find_library(LibHDF5_LIBRARY hdf5 HINTS "${LibHDF5_INCLUDE_DIR}/.." PATH_SUFFIXES lib lib64)
  endif()
  file(STRINGS "${LibHDF5_INCLUDE_DIR}/H5Ppublic.h" hdf5_locking REGEX "H5Pset_file_locking")
  if(hdf5_locking)
    set(LibHDF5_IS_RECENT ON)
  endif()
  file(GLOB hdf5_settings "${LibHDF5_INCLUDE_DIR}/H5pubconf*.h")
  foreach(header IN LISTS hdf5_settings)
    file(STRINGS "${header}" hdf5_parallel REGEX "define H5_HAVE_PARALLEL")
    if(hdf5_parallel)
      set(LibHDF5_PARALLEL ON)
    endif()
  endforeach()
endif()

if(NOT LibHDF5_PARALLEL OR MPI_CXX_FOUND)
  set(LibHDF5_HAS_ITS_MPI ON)
endif()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibHDF5
  REQUIRED_VARS LibHDF5_LIBRARY LibHDF5_INCLUDE_DIR LibHDF5_IS_RECENT LibHDF5_HAS_ITS_MPI)

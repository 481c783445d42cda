# Finds IDA of SUNDIALS 6 in double. Sets SUNDIALS_FOUND, SUNDIALS_INCLUDE_DIR and
# SUNDIALS_IDA_LIBRARY. SUNDIALS's own package would bring its PETSc, hypre and MPI along.

find_path(SUNDIALS_INCLUDE_DIR ida/ida.h)
find_library(SUNDIALS_IDA_LIBRARY sundials_ida)
set(sundials_config "${SUNDIALS_INCLUDE_DIR}/sundials/sundials_config.h")
if(EXISTS "${sundials_config}")
  file(STRINGS "${sundials_config}" SUNDIALS_IN_DOUBLE REGEX "^#define SUNDIALS_DOUBLE_PRECISION 1")
  file(STRINGS "${sundials_config}" SUNDIALS_VERSION REGEX "^#define SUNDIALS_VERSION ")
  string(REGEX MATCH "[0-9.]+" SUNDIALS_VERSION "${SUNDIALS_VERSION}")
endif()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  SUNDIALS REQUIRED_VARS SUNDIALS_IDA_LIBRARY SUNDIALS_INCLUDE_DIR SUNDIALS_IN_DOUBLE
  VERSION_VAR SUNDIALS_VERSION HANDLE_VERSION_RANGE)

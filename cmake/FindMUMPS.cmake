# Finds a shared MUMPS for doubles and with MPI. Sets MUMPS_FOUND, MUMPS_INCLUDE_DIR and
# MUMPS_LIBRARY. There is no target, since the library is loaded at run time. The sequential MUMPS
# does not count: its stand-ins for MPI's functions clash with the real ones.

find_path(MUMPS_INCLUDE_DIR dmumps_c.h PATH_SUFFIXES MUMPS mumps)
find_library(MUMPS_LIBRARY libdmumps.so)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MUMPS REQUIRED_VARS MUMPS_LIBRARY MUMPS_INCLUDE_DIR)

# Sets NLopt_FOUND, NLopt_INCLUDE_DIR and NLopt_LIBRARY. Only an example uses NLopt.

find_path(NLopt_INCLUDE_DIR nlopt.hpp)
find_library(NLopt_LIBRARY NAMES nlopt_cxx nlopt)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(NLopt REQUIRED_VARS NLopt_LIBRARY NLopt_INCLUDE_DIR)

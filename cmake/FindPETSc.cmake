# Finds a shared PETSc for real doubles and with MPI: under the environment's
# PETSC_DIR and PETSC_ARCH, or as Debian installs it. Sets PETSc_VERSION, PETSc_INCLUDE_DIRS and
# PETSc_LIBRARY. There is no target, since the library is loaded at run time.

set(petsc_hints "")
if(DEFINED ENV{PETSC_DIR})
  set(petsc_hints "$ENV{PETSC_DIR}/$ENV{PETSC_ARCH}" "$ENV{PETSC_DIR}")
endif()
find_path(PETSc_CONFIG_DIR petscconf.h HINTS ${petsc_hints} PATHS /usr/lib/petsc
          PATH_SUFFIXES include)

if(PETSc_CONFIG_DIR)
  # The rest must belong to that configuration, whose prefix may lie within the sources.
  get_filename_component(petsc_prefix "${PETSc_CONFIG_DIR}/.." ABSOLUTE)
  find_path(PETSc_HEADER_DIR petscksp.h HINTS "${PETSc_CONFIG_DIR}" "${petsc_prefix}/../include"
            NO_DEFAULT_PATH)
  find_library(PETSc_LIBRARY NAMES libpetsc.so libpetsc_real.so libpetsc64_real.so
               HINTS "${petsc_prefix}/lib" "${petsc_prefix}/lib64"
                     "${petsc_prefix}/lib/${CMAKE_LIBRARY_ARCHITECTURE}" NO_DEFAULT_PATH)
  file(STRINGS "${PETSc_CONFIG_DIR}/petscconf.h" petsc_unfit
       REGEX "define PETSC_(USE_COMPLEX|USE_REAL_(SINGLE|__FLOAT128|__FP16)|HAVE_MPIUNI) ")
  if(NOT petsc_unfit)
    set(PETSc_REAL_DOUBLE_WITH_MPI ON)
  endif()
endif()

if(PETSc_HEADER_DIR)
  set(PETSc_INCLUDE_DIRS "${PETSc_CONFIG_DIR}" "${PETSc_HEADER_DIR}")
  file(STRINGS "${PETSc_HEADER_DIR}/petscversion.h" petsc_numbers
       REGEX "define PETSC_VERSION_(MAJOR|MINOR|SUBMINOR) ")
  string(REGEX MATCHALL "[0-9]+" petsc_numbers "${petsc_numbers}")
  list(JOIN petsc_numbers "." PETSc_VERSION)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PETSc VERSION_VAR PETSc_VERSION
  REQUIRED_VARS PETSc_LIBRARY PETSc_CONFIG_DIR PETSc_HEADER_DIR PETSc_REAL_DOUBLE_WITH_MPI)

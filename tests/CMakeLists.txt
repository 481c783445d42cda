find_package(GTest REQUIRED)

# Tests take far longer to compile than to run. GPU code is optimized whatever this says.
add_compile_options(-O1)

add_library(test_fixtures STATIC support/files.cpp support/fixtures.cpp)
target_compile_features(test_fixtures PUBLIC cxx_std_20)
target_include_directories(test_fixtures PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                ${cementite_include})
set_source_files_properties(support/fixtures.cpp PROPERTIES COMPILE_DEFINITIONS
                            CEMENTITE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_fixtures PUBLIC GTest::gtest)
cementite_precompile(test_fixtures <gtest/gtest.h>)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_fixtures Cementite::fem)
cementite_precompile(test_main <gtest/gtest.h> <cementite.hpp>)

# Kernels run on threads, which sleep when idle, since other tests share the cores.
set(thread_environment OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)

# A program of tests, compiled as one source. The target gpu_tests builds all of them.
add_custom_target(gpu_tests)
function(cementite_add_test_program name)
  add_executable(${name})
  cementite_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  cementite_precompile(${name} REUSE_FROM test_main)
  add_dependencies(gpu_tests ${name})
endfunction()

# One program for each folder, named test_<folder>.
function(cementite_add_tests folder)
  cementite_add_test_program(test_${folder} ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${thread_environment}")
endfunction()

# Sources of tests that need no Kokkos, which the GPU compiler then never sees.
function(cementite_add_host_objects name)
  add_library(${name} OBJECT)
  cementite_sources(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC test_fixtures)
  cementite_precompile(${name} REUSE_FROM test_fixtures)
endfunction()

function(cementite_add_host_tests folder)
  cementite_add_host_objects(test_${folder}_objects ${ARGN})
  add_executable(test_${folder})
  add_dependencies(gpu_tests test_${folder})
  target_link_libraries(test_${folder} PRIVATE test_${folder}_objects GTest::gtest_main
                                               Cementite::cementite)
endfunction()

function(cementite_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "needs")
endfunction()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
function(cementite_add_python_test name script)
  if(Python3_FOUND)
    add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  else()
    cementite_add_skipped_test(${name} "needs python3")
  endif()
endfunction()

# For Open MPI: also as root, with more ranks than cores, without ssh, and in a container.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
    OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMP_NUM_THREADS=1)

function(cementite_add_mpi_test name n program)
  if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
    add_test(NAME ${name}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${n} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:${program}>)
    set_tests_properties(${name} PROPERTIES PROCESSORS ${n} TIMEOUT 600
                         ENVIRONMENT "${mpi_environment};CEMENTITE_TEST_RANKS=${n}")
  elseif(n EQUAL 1)
    add_test(NAME ${name} COMMAND ${program})
  else()
    cementite_add_skipped_test(${name} "needs libopenmpi-dev")
  endif()
endfunction()

foreach(folder arithmetic routines nonlinear dynamics blocks piola core parallel eight_gpus dense fabric placement elements grid linalg dofs assembly views solvers multigrid petsc stepping post
               io parts adapt hanging transfer estimate invariance modes adjoint optimization physics examples deck mistakes manual layout package)
  add_subdirectory(${folder})
endforeach()

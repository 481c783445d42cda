cementite_add_tests(parallel context_test.cpp)

add_executable(test_ranks ranks_test.cpp solvers_test.cpp)
target_link_libraries(test_ranks PRIVATE test_main)

# For Open MPI: also as root, with more ranks than cores, without ssh, and in a container.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
    OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMP_NUM_THREADS=1)
foreach(n 1 2 3)
  if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
    add_test(NAME ranks_${n}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${n} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:test_ranks> --gtest_brief=1)
    set_tests_properties(ranks_${n} PROPERTIES PROCESSORS ${n} TIMEOUT 300
                         ENVIRONMENT "${mpi_environment};CEMENTITE_TEST_RANKS=${n}")
  elseif(n EQUAL 1)
    add_test(NAME ranks_1 COMMAND test_ranks)
  else()
    add_test(NAME ranks_${n} COMMAND ${CMAKE_COMMAND} -E echo "needs libopenmpi-dev")
    set_tests_properties(ranks_${n} PROPERTIES SKIP_REGULAR_EXPRESSION "needs")
  endif()
endforeach()

cementite_add_tests(estimate adaptive_test.cpp diffusion.cpp effectivity_test.cpp marking_test.cpp
                    residual_test.cpp)
target_link_libraries(test_estimate PRIVATE test_parts_support)
cementite_add_mpi_test(estimate_on_3_ranks 3 test_estimate)
if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
  set_property(TEST estimate_on_3_ranks APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=*Parts*")
endif()

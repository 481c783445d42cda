cementite_add_tests(exchange eigen_test.cpp matrix_market_test.cpp)
target_link_libraries(test_exchange PRIVATE Eigen3::Eigen)
if(Kokkos_ENABLE_CUDA)
  target_compile_definitions(test_exchange PRIVATE EIGEN_NO_CUDA) # nvcc warns of Eigen's own code
endif()

add_library(petsc_systems STATIC systems.cpp)
target_link_libraries(petsc_systems PUBLIC test_main)
cementite_precompile(petsc_systems REUSE_FROM test_main)
if(PETSc_FOUND)
  target_compile_definitions(petsc_systems PUBLIC CEMENTITE_HAVE_PETSC)
endif()

cementite_add_tests(petsc agreement_test.cpp backend_test.cpp options_test.cpp)
target_link_libraries(test_petsc PRIVATE petsc_systems)

cementite_add_test_program(test_petsc_ranks split_test.cpp)
target_link_libraries(test_petsc_ranks PRIVATE petsc_systems)
if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
  cementite_add_mpi_test(petsc_ranks 2 test_petsc_ranks)
else()
  add_test(NAME petsc_ranks COMMAND test_petsc_ranks)
endif()

# Skipped as a whole, unless one of the tests that need no PETSc has failed.
set_tests_properties(petsc petsc_ranks PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED [^F]*\n$")

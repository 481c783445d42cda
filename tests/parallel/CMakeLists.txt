cementite_add_tests(parallel context_test.cpp)

cementite_add_test_program(test_ranks ranks_test.cpp solvers_test.cpp)

foreach(n 1 2 3)
  cementite_add_mpi_test(ranks_${n} ${n} test_ranks)
endforeach()

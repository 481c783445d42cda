cementite_add_tests(parallel context_test.cpp)

add_executable(test_ranks ranks_test.cpp solvers_test.cpp)
target_link_libraries(test_ranks PRIVATE test_main)
cementite_precompile(test_ranks REUSE_FROM test_main)

foreach(n 1 2 3)
  cementite_add_mpi_test(ranks_${n} ${n} test_ranks)
endforeach()

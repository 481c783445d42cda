# nvcc cannot differentiate the generic lambdas of the host that functions_test.cpp uses.
if(Kokkos_ENABLE_CUDA)
  cementite_add_tests(arithmetic algebra_test.cpp)
else()
  cementite_add_tests(arithmetic algebra_test.cpp functions_test.cpp)
endif()
target_link_libraries(test_arithmetic PRIVATE test_parts_support)

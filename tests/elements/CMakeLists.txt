# They need no Kokkos, which spares them the GPU compiler.
cementite_add_host_objects(quadrature_checks basis_test.cpp quadrature_test.cpp)

cementite_add_tests(elements gradient_product_test.cpp values_test.cpp)
target_link_libraries(test_elements PRIVATE quadrature_checks)

# They need no Kokkos, which spares them the GPU compiler.
add_library(quadrature_checks OBJECT basis_test.cpp quadrature_test.cpp)
target_link_libraries(quadrature_checks PUBLIC test_fixtures)

cementite_add_tests(elements gradient_product_test.cpp values_test.cpp)
target_link_libraries(test_elements PRIVATE quadrature_checks)

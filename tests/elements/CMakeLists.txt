# It needs no Kokkos, which spares it the GPU compiler.
add_library(quadrature_checks OBJECT quadrature_test.cpp)
target_link_libraries(quadrature_checks PUBLIC test_fixtures)

cementite_add_tests(elements gradient_product_test.cpp values_test.cpp)
target_link_libraries(test_elements PRIVATE quadrature_checks)
target_compile_options(test_elements PRIVATE -O1)

cementite_sources(cementite_fem
  csr_matrix.cpp matrix_arithmetic.cpp matrix_from_rows.cpp multi_vector.cpp vector.cpp
  products/block_product.cpp products/spmv.cpp products/totals.cpp
  routine_checks/host_pointers.cpp routine_checks/reads.cpp
  tracking/checksum.cpp)
cementite_sources(cementite_host dense_matrix.cpp)

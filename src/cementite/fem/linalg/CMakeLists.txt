target_sources(cementite PRIVATE csr_matrix.cpp matrix_from_rows.cpp multi_vector.cpp vector.cpp
                                 detail/block_product.cpp detail/checksum.cpp detail/host_pointers.cpp
                                 detail/reads.cpp detail/spmv.cpp)
target_sources(cementite_host PRIVATE dense_matrix.cpp)

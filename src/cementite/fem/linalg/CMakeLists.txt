target_sources(cementite PRIVATE csr_matrix.cpp matrix_from_rows.cpp vector.cpp detail/block_product.cpp
                                 detail/reads.cpp detail/spmv.cpp)

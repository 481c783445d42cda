target_sources(cementite PRIVATE csr_matrix.cpp vector.cpp detail/spmv.cpp)

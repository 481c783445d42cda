cementite_add_tests(transfer adaptations.cpp data_test.cpp series_test.cpp solution_test.cpp
                    ../dofs/meshes.cpp ../parts/parts.cpp)
cementite_add_mpi_test(transfer_on_3_ranks 3 test_transfer)

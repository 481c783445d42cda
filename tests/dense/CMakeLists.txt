# Objects of their own, so that the GPU compiler never sees them.
add_library(test_dense_objects OBJECT edges_test.cpp peers_test.cpp products_test.cpp rig.cpp)
target_link_libraries(test_dense_objects PRIVATE test_fixtures)
if(MPI_CXX_FOUND)
  target_sources(test_dense_objects PRIVATE c_interface_test.cpp)
  target_link_libraries(test_dense_objects PRIVATE MPI::MPI_CXX)
endif()
add_executable(test_dense)
target_link_libraries(test_dense PRIVATE test_dense_objects test_fixtures GTest::gtest_main
                                         Cementite::cementite)
if(SPLA_FOUND)
  target_compile_definitions(test_dense_objects PRIVATE CEMENTITE_HAVE_SPLA)
  target_link_libraries(test_dense_objects PRIVATE SPLA::spla)
endif()

cementite_add_mpi_test(dense 1 test_dense)
foreach(n 2 3 4 5)
  cementite_add_mpi_test(dense_on_${n}_ranks ${n} test_dense)
endforeach()

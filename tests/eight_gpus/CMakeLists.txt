if(Kokkos_ENABLE_CUDA)
  cementite_add_skipped_test(eight_gpus "needs a Kokkos without CUDA")
  return()
endif()

# The library's CUDA device, on a stand-in runtime. Its symbols keep the linker from taking the host
# device out of the library, and the kernels run on the host.
cementite_add_tests(eight_gpus eight_gpus_test.cpp stand_in/runtime.cpp
                    ${PROJECT_SOURCE_DIR}/parallel/runtime/cuda_device.cpp)
target_include_directories(test_eight_gpus PRIVATE stand_in)
if(MPI_CXX_FOUND)
  target_compile_definitions(test_eight_gpus PRIVATE CEMENTITE_HAVE_MPI)
  target_link_libraries(test_eight_gpus PRIVATE MPI::MPI_CXX)
endif()
cementite_add_mpi_test(eight_gpus_on_4_ranks 4 test_eight_gpus)

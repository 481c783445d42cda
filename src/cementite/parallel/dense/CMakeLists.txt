target_sources(
  cementite_host
  PRIVATE distribution.cpp gemm.cpp gemm_context.cpp detail/checks.cpp detail/courier.cpp
          detail/host_engine.cpp detail/ring.cpp detail/sbs.cpp detail/ssb.cpp detail/streaming.cpp
          detail/tiling.cpp detail/workshop.cpp)
if(Kokkos_ENABLE_CUDA)
  target_sources(cementite PRIVATE detail/cuda_engine.cpp)
else()
  target_sources(cementite_host PRIVATE detail/no_gpu_engine.cpp)
endif()

if(BLAS_FOUND)
  set_source_files_properties(detail/host_engine.cpp TARGET_DIRECTORY cementite_host
                              PROPERTIES COMPILE_DEFINITIONS CEMENTITE_HAVE_BLAS)
  target_link_libraries(cementite PRIVATE ${BLAS_LIBRARIES})
endif()

# For programs in C and Fortran, which must not get the flags of Kokkos.
if(MPI_CXX_FOUND)
  target_sources(cementite_mpi PRIVATE c_interface.cpp)
  add_library(cementite_c INTERFACE)
  add_library(Cementite::c ALIAS cementite_c)
  set_target_properties(cementite_c PROPERTIES EXPORT_NAME c)
  target_include_directories(cementite_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(cementite_c INTERFACE $<LINK_ONLY:cementite> MPI::MPI_CXX)
endif()

cementite_sources(cementite_fem context.cpp index_map.cpp run.cpp halo/halo.cpp halo/halo_traffic.cpp)
cementite_sources(cementite_host
  communicator.cpp launch.cpp transport.cpp
  binding/erf_syntax.cpp binding/gpu_affinity.cpp binding/hosts.cpp binding/node.cpp
  binding/rank_binding.cpp binding/read_erf.cpp binding/shared_cpus.cpp
  dense/distribution.cpp dense/gemm.cpp dense/gemm_context.cpp
  dense/detail/checks.cpp dense/detail/host_engine.cpp dense/detail/ring.cpp dense/detail/sbs.cpp
  dense/detail/ssb.cpp dense/detail/streaming.cpp dense/detail/tile_exchange.cpp
  dense/detail/tiling.cpp dense/detail/workspace.cpp
  halo/halo_plan.cpp halo/host_memory.cpp halo/link.cpp halo/link_setup.cpp
  halo/write_traffic.cpp
  partition/partitioners.cpp
  runtime/failures.cpp runtime/address_faults.cpp runtime/launcher.cpp runtime/root_only_stdout.cpp
  runtime/threads.cpp runtime/warm_up.cpp)
target_link_libraries(cementite_fem PRIVATE Threads::Threads)

if(Kokkos_ENABLE_CUDA)
  target_sources(cementite_fem PRIVATE dense/detail/cuda_engine.cpp runtime/cuda_delay.cpp
                                       runtime/cuda_device.cpp)
  target_link_libraries(cementite_fem PRIVATE ${CMAKE_DL_LIBS})
else()
  cementite_sources(cementite_host dense/detail/no_gpu_engine.cpp)
  # An object of its own, which the test on a stand-in CUDA runtime replaces.
  target_sources(cementite_host PRIVATE runtime/host_device.cpp)
endif()

if(METIS_FOUND)
  target_compile_definitions(cementite_host PRIVATE CEMENTITE_HAVE_METIS)
  target_include_directories(cementite_host SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(cementite_fem PRIVATE ${METIS_LIBRARY})
endif()

if(BLAS_FOUND)
  target_compile_definitions(cementite_host PRIVATE CEMENTITE_HAVE_BLAS)
  target_link_libraries(cementite_fem PRIVATE ${BLAS_LIBRARIES})
endif()

if(Hwloc_FOUND)
  cementite_sources(cementite_host binding/hwloc.cpp)
  target_include_directories(cementite_host SYSTEM PRIVATE ${Hwloc_INCLUDE_DIR})
  target_link_libraries(cementite_fem PRIVATE ${Hwloc_LIBRARY})
else()
  cementite_sources(cementite_host binding/no_hwloc.cpp)
endif()

cementite_add_objects(cementite_mpi cementite_fem)
if(MPI_CXX_FOUND)
  cementite_sources(cementite_mpi dense/c_interface.cpp runtime/mpi.cpp)
  target_link_libraries(cementite_mpi PRIVATE MPI::MPI_CXX)
  target_link_libraries(cementite_fem INTERFACE $<LINK_ONLY:MPI::MPI_CXX>)

  # For programs in C and Fortran, which must not get the flags of Kokkos.
  cementite_add_library(c INTERFACE)
  target_include_directories(cementite_c INTERFACE $<BUILD_INTERFACE:${cementite_include}>)
  target_link_libraries(cementite_c INTERFACE $<LINK_ONLY:cementite_fem> MPI::MPI_CXX)
else()
  cementite_sources(cementite_mpi runtime/no_mpi.cpp)
endif()

add_subdirectory(fabric)
add_subdirectory(placement)

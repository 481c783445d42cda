target_sources(cementite PRIVATE context.cpp index_map.cpp run.cpp detail/halo.cpp)
target_sources(
  cementite_host
  PRIVATE communicator.cpp detail/partitioners.cpp transport.cpp detail/binding.cpp detail/failures.cpp
          detail/fault_net.cpp detail/halo_plan.cpp detail/host_memory.cpp detail/link.cpp detail/link_setup.cpp
          detail/launcher.cpp detail/one_voice.cpp detail/threads.cpp)
target_link_libraries(cementite PRIVATE Threads::Threads)
if(Kokkos_ENABLE_CUDA)
  target_sources(cementite PRIVATE detail/cuda_delay.cpp detail/cuda_device.cpp)
else()
  target_sources(cementite_host PRIVATE detail/host_device.cpp)
endif()

if(METIS_FOUND)
  set_source_files_properties(
    detail/partitioners.cpp TARGET_DIRECTORY cementite_host
    PROPERTIES COMPILE_DEFINITIONS CEMENTITE_HAVE_METIS)
  target_include_directories(cementite_host SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(cementite PRIVATE ${METIS_LIBRARY})
endif()

# A target of its own, so that no other source sees MPI's headers and flags.
add_library(cementite_mpi OBJECT)
target_compile_features(cementite_mpi PRIVATE cxx_std_20)
target_include_directories(cementite_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_sources(cementite PRIVATE $<TARGET_OBJECTS:cementite_mpi>)
if(MPI_CXX_FOUND)
  target_sources(cementite_mpi PRIVATE detail/mpi.cpp)
  target_link_libraries(cementite_mpi PRIVATE MPI::MPI_CXX)
  target_link_libraries(cementite INTERFACE $<LINK_ONLY:MPI::MPI_CXX>)
else()
  target_sources(cementite_mpi PRIVATE detail/no_mpi.cpp)
endif()

add_subdirectory(dense)
add_subdirectory(fabric)
add_subdirectory(placement)

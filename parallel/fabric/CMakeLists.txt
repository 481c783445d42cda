cementite_add_library(fabric STATIC)
target_link_libraries(cementite_fabric PUBLIC cementite_fem)

cementite_add_objects(cementite_fabric_host cementite_fabric)
cementite_sources(cementite_fabric_host
  cases.cpp check_copies.cpp fabric.cpp outliers.cpp run_case.cpp shared_traffic.cpp traffic.cpp
  detail/buffers.cpp detail/host_hardware.cpp detail/measurement.cpp detail/routes.cpp)

if(LibCSV_FOUND)
  cementite_sources(cementite_fabric_host detail/csv.cpp)
  target_include_directories(cementite_fabric_host SYSTEM PRIVATE ${LibCSV_INCLUDE_DIR})
  target_link_libraries(cementite_fabric PRIVATE ${LibCSV_LIBRARY})
else()
  cementite_sources(cementite_fabric_host detail/no_csv.cpp)
endif()

if(Kokkos_ENABLE_CUDA)
  target_sources(cementite_fabric PRIVATE detail/cuda_fabric.cpp detail/cuda_hardware.cpp
                                          detail/cuda_pools.cpp)
  target_link_libraries(cementite_fabric PRIVATE ${CMAKE_DL_LIBS})
else()
  cementite_sources(cementite_fabric_host detail/no_gpu_hardware.cpp)
endif()

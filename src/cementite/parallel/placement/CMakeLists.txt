target_sources(cementite_host PRIVATE apply.cpp hosts.cpp launchers.cpp near_gpus.cpp node.cpp read_erf.cpp
                                      tables.cpp write_erf.cpp detail/erf_syntax.cpp)
if(Hwloc_FOUND)
  target_sources(cementite_host PRIVATE detail/hwloc.cpp)
  target_include_directories(cementite_host SYSTEM PRIVATE ${Hwloc_INCLUDE_DIR})
  target_link_libraries(cementite PRIVATE ${Hwloc_LIBRARY})
else()
  target_sources(cementite_host PRIVATE detail/no_hwloc.cpp)
endif()

if(NOT TARGET command_text)
  return()
endif()
find_package(nlohmann_json REQUIRED)

# They only call the library, and need no Kokkos.
function(cementite_add_tool name)
  cementite_add_host_library(${name}_objects ${ARGN})
  target_link_libraries(${name}_objects PRIVATE nlohmann_json::nlohmann_json)
  add_executable(cementite-${name} $<TARGET_OBJECTS:${name}_objects>)
  target_link_libraries(cementite-${name} PRIVATE command_text Cementite::cementite)
  install(TARGETS cementite-${name} OPTIONAL)
endfunction()

cementite_add_tool(fabric fabric/main.cpp fabric/options.cpp fabric/report.cpp)
cementite_add_tool(place place/main.cpp)
install(PROGRAMS fabric/heatmaps.py TYPE BIN RENAME cementite-heatmaps)

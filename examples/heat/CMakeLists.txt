add_executable(tutorial tutorial.cpp)
target_link_libraries(tutorial PRIVATE Cementite::cementite)

if(TARGET command)
  cementite_add_host_library(heat_host options.cpp)
  add_executable(heat main.cpp own_kernels.cpp shared_kernels.cpp)
  target_link_libraries(heat PRIVATE heat_host command)
  install(TARGETS heat OPTIONAL)
endif()

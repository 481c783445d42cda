if(TARGET command)
  cementite_add_host_library(elasticity_host options.cpp)
  add_executable(elasticity main.cpp own_kernels.cpp shared_kernels.cpp supports.cpp)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1) # it runs no element routine
  target_link_libraries(elasticity PRIVATE elasticity_host command)
  install(TARGETS elasticity OPTIONAL)
endif()

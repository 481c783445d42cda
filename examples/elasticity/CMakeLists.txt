if(TARGET command)
  cementite_add_host_library(elasticity_host options.cpp)
  # What the commands modes and topology need too.
  add_library(elastic_body STATIC body.cpp loads.cpp own_kernels.cpp shared_kernels.cpp)
  target_link_libraries(elastic_body PUBLIC elasticity_host command)
  add_executable(elasticity main.cpp stresses.cpp)
  # They run no element routine.
  set_source_files_properties(body.cpp loads.cpp main.cpp stresses.cpp PROPERTIES COMPILE_OPTIONS -O1)
  target_link_libraries(elasticity PRIVATE elastic_body)
  cementite_precompile(elastic_body REUSE_FROM cementite_fem)
  cementite_precompile(elasticity REUSE_FROM cementite_fem)
  install(TARGETS elasticity OPTIONAL)
endif()

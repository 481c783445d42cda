if(TARGET command)
  # Reading, the constraints' algebra and the text files need no Kokkos, but they do need speed.
  cementite_add_host_library(deck_input
    input/card.cpp input/cells.cpp input/conditions.cpp input/constraints.cpp
    input/initial_state.cpp input/keywords.cpp input/materials.cpp input/plane_ties.cpp
    input/steps.cpp options.cpp)
  cementite_add_host_library(deck_host
    constraints.cpp elimination.cpp model.cpp rules.cpp output/dat_file.cpp output/frd_file.cpp)
  target_compile_options(deck_input PRIVATE -O1)
  target_compile_options(deck_host PRIVATE -O2)

  add_executable(deck heat.cpp solid/solid.cpp)
  # They run no element routine.
  add_library(deck_steps OBJECT)
  cementite_sources(deck_steps equilibrium.cpp job.cpp main.cpp part.cpp output/results.cpp)
  target_compile_options(deck_steps PRIVATE -O1)
  target_link_libraries(deck_steps PUBLIC deck_input deck_host command_text Cementite::fem)
  target_link_libraries(deck PRIVATE deck_steps)
  cementite_precompile(deck_steps REUSE_FROM cementite_fem)
  cementite_precompile(deck REUSE_FROM cementite_fem)
  install(TARGETS deck OPTIONAL)
endif()

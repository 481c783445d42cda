target_sources(cementite PRIVATE checks.cpp krylov/cg.cpp)
target_sources(cementite_host PRIVATE direct.cpp)
add_subdirectory(multigrid)
add_subdirectory(petsc)

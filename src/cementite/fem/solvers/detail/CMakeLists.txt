target_sources(
  cementite
  PRIVATE basis.cpp bodies.cpp checks.cpp free_motion.cpp inspection.cpp lobpcg.cpp methods.cpp
          null_space.cpp
          krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/krylov.cpp krylov/minres.cpp
          krylov/system.cpp)
target_sources(cementite_host PRIVATE choice.cpp direct.cpp failure.cpp gathered_factors.cpp krylov/monitor.cpp)
add_subdirectory(multigrid)
add_subdirectory(petsc)

target_sources(
  cementite
  PRIVATE basis.cpp bodies.cpp checked_solver.cpp checks.cpp drift.cpp equilibration.cpp
          error_control.cpp field_rows.cpp free_motion.cpp inspection.cpp lobpcg.cpp mechanism.cpp
          methods.cpp newton_progress.cpp null_space.cpp stability.cpp woodbury.cpp
          krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/krylov.cpp krylov/minres.cpp
          krylov/system.cpp)
target_sources(cementite_host PRIVATE choice.cpp direct.cpp failure.cpp gathered_factors.cpp krylov/monitor.cpp)
add_subdirectory(multigrid)
add_subdirectory(petsc)

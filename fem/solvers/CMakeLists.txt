cementite_sources(cementite_fem
  amg.cpp linear_solver.cpp newmark.cpp pod.cpp solve.cpp theta_method.cpp
  accuracy/equilibration.cpp accuracy/error_control.cpp accuracy/field_rows.cpp
  diagnostics/checks.cpp diagnostics/floating_components.cpp diagnostics/free_motion.cpp
  diagnostics/mechanism.cpp diagnostics/null_space.cpp diagnostics/system_diagnostics.cpp
  direct/woodbury.cpp
  krylov/basis.cpp krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/krylov.cpp
  krylov/minres.cpp krylov/system.cpp
  petsc/petsc.cpp
  selection/checked_solver.cpp selection/methods.cpp
  stepping/drift.cpp stepping/stability.cpp)
cementite_sources(cementite_host
  options.cpp
  diagnostics/failure.cpp
  krylov/monitor.cpp
  selection/choice.cpp selection/costs.cpp)
add_subdirectory(blocks)
add_subdirectory(direct)
add_subdirectory(eigenproblems)
add_subdirectory(multigrid)
add_subdirectory(petsc)
add_subdirectory(stepping)
add_subdirectory(sundials)

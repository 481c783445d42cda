cementite_sources(cementite_fem
  ../central_differences.cpp ../newton.cpp
  arc_length.cpp bordered_solver.cpp bounds.cpp branch_watch.cpp commit_check.cpp
  minimization.cpp newton_iteration.cpp newton_progress.cpp stale_vector_check.cpp)

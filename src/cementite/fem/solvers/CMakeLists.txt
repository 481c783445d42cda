target_sources(cementite PRIVATE solve.cpp linear_solver.cpp amg.cpp block_preconditioner.cpp
                                 newton.cpp theta_method.cpp newmark.cpp modes.cpp pod.cpp)
target_sources(cementite_host PRIVATE dense_solve.cpp options.cpp)
add_subdirectory(detail)

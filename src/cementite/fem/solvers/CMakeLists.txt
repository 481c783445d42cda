target_sources(cementite PRIVATE solve.cpp linear_solver.cpp amg.cpp block_preconditioner.cpp
                                 newton.cpp theta_method.cpp newmark.cpp)
target_sources(cementite_host PRIVATE options.cpp)
add_subdirectory(detail)

target_sources(cementite PRIVATE apply_constraints.cpp constraints.cpp)

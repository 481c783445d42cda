cementite_sources(cementite_fem
  cell_filter.cpp design.cpp moving_asymptotes.cpp optimality_criteria.cpp radius_filter.cpp
  detail/bins.cpp detail/nearby_cells.cpp)
cementite_sources(cementite_host detail/dual_problem.cpp)

cementite_sources(cementite_fem
  dirichlet_parameter.cpp parameter_gradient.cpp parameters.cpp shape_parameter.cpp
  detail/keyed_sums.cpp detail/subject.cpp)

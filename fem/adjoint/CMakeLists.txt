cementite_sources(cementite_fem
  dirichlet_parameter.cpp eigenvalue_functional.cpp functional.cpp parameter_gradient.cpp
  parameters.cpp reduced_functional.cpp shape_parameter.cpp taylor_test.cpp
  detail/equations.cpp detail/keyed_sums.cpp detail/reverse_steps.cpp detail/sensitivities.cpp
  detail/stepper.cpp detail/subject.cpp)
cementite_sources(cementite_host detail/checkpointing.cpp)

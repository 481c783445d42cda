cementite_sources(cementite_fem
  cell_values.cpp field_view.cpp l2_projector.cpp nodal_values.cpp probes.cpp
  detail/locate.cpp detail/mass_solver.cpp detail/material_groups.cpp
  detail/moments.cpp detail/piola_field.cpp)
cementite_sources(cementite_fem
  estimate.cpp marking.cpp recovery/linear_fits.cpp recovery/polynomial_fits.cpp)
cementite_sources(cementite_host detail/mass_rule.cpp detail/point_fit.cpp
  recovery/recovery_rules.cpp)
add_subdirectory(transfer)

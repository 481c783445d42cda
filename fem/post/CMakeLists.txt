cementite_sources(cementite_fem
  integrate.cpp l2_projector.cpp probes.cpp
  detail/device_basis.cpp detail/locate.cpp)
cementite_sources(cementite_host detail/mass_rule.cpp)

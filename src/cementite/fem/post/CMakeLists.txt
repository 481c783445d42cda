target_sources(cementite PRIVATE integrate.cpp l2_projector.cpp probes.cpp
                                 detail/device_basis.cpp detail/locate.cpp)
target_sources(cementite_host PRIVATE detail/mass_rule.cpp)

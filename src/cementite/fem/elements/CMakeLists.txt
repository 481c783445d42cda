target_sources(cementite_host PRIVATE basis.cpp quadrature.cpp detail/tables.cpp)

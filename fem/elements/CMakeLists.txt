cementite_sources(cementite_host basis.cpp quadrature.cpp tables/tables.cpp)

cementite_sources(cementite_host basis.cpp quadrature.cpp piola/polynomial_spaces.cpp
                  piola/vector_basis.cpp tables/tables.cpp)

cementite_sources(cementite_fem ../transfer.cpp cell_links.cpp fields.cpp nodal_fields.cpp
                  stored_values.cpp vector_fields.cpp)

cementite_sources(cementite_fem ../transfer.cpp cell_links.cpp fields.cpp stored_values.cpp)
cementite_sources(cementite_host point_fit.cpp)

cementite_sources(cementite_fem auxiliary_spaces.cpp null_gradients.cpp transfers.cpp)

target_sources(cementite PRIVATE detail/incidence.cpp)

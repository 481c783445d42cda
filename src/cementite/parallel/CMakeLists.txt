target_sources(cementite PRIVATE context.cpp)

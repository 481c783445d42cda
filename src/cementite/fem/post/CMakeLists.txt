target_sources(cementite PRIVATE integrate.cpp)

target_sources(cementite PRIVATE solve.cpp detail/cg.cpp detail/checks.cpp)
target_sources(cementite_host PRIVATE options.cpp detail/direct.cpp)

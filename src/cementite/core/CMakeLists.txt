target_sources(cementite PRIVATE detail/arrays.cpp detail/launch_guard.cpp detail/sort.cpp)
target_sources(cementite_host PRIVATE version.cpp)
target_compile_definitions(cementite_host PRIVATE CEMENTITE_VERSION="${PROJECT_VERSION}")

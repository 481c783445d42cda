target_sources(cementite PRIVATE detail/arrays.cpp detail/launch_guard.cpp detail/sort.cpp
                                 detail/view_hold.cpp)
target_sources(cementite_host PRIVATE version.cpp detail/interrupts.cpp detail/output_file.cpp
                                      detail/text_lines.cpp)
target_compile_definitions(cementite_host PRIVATE CEMENTITE_VERSION="${PROJECT_VERSION}")

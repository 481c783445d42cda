cementite_sources(cementite_fem
  device/arrays.cpp device/launch_guard.cpp device/sort.cpp
  views/view_hold.cpp)
cementite_sources(cementite_host
  atomic_file.cpp version.cpp
  files/input_file.cpp files/interrupts.cpp files/text_lines.cpp
  host/memory_limit.cpp host/short_lists.cpp host/thread_count.cpp)
target_compile_definitions(cementite_host PRIVATE CEMENTITE_VERSION="${PROJECT_VERSION}")

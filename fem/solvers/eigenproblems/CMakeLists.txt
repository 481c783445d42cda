cementite_sources(cementite_fem
  ../modes.cpp
  block_lanczos.cpp buckling_modes.cpp lobpcg.cpp nearest_modes.cpp pencil.cpp positive_modes.cpp shift_invert.cpp)

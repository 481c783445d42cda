cementite_sources(cementite_fem ../modes.cpp block_lanczos.cpp lobpcg.cpp pencil.cpp shift_invert.cpp)

cementite_sources(cementite_fem ../../geometric_multigrid.cpp coarse_physics.cpp grid_transfer.cpp)

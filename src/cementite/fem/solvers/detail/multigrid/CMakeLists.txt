target_sources(
  cementite
  PRIVATE aggregation.cpp block_matrix.cpp coarsest.cpp column_colors.cpp cycle.cpp galerkin.cpp ghosts.cpp
          hierarchy.cpp level.cpp matrix_product.cpp probing.cpp prolongator.cpp rows.cpp
          slivers.cpp strength.cpp subsystem.cpp unknowns.cpp vertex_space.cpp)

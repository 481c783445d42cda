cementite_sources(cementite_fem
  discrete_derivatives.cpp element_matrices.cpp mixed_assembler.cpp
  kernels/tiling.cpp
  matrix_free/partial_sums.cpp matrix_free/voxels.cpp
  plan/derivative_tables.cpp plan/facet_rows.cpp
  plan/overlap.cpp plan/patches.cpp plan/plan.cpp plan/plan_items.cpp plan/routine_reads.cpp
  plan/schemes.cpp plan/selection.cpp
  scatter/gather_rows.cpp scatter/stored_matrices.cpp)
cementite_sources(cementite_host strategy.cpp)

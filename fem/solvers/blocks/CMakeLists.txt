cementite_sources(cementite_fem
  ../block_preconditioner.cpp ../field_amg.cpp
  block_inverse.cpp field_integrals.cpp field_matrices.cpp flux_schur.cpp
  pressure_operators.cpp pressure_schur.cpp)

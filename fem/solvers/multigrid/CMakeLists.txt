cementite_sources(cementite_fem
  coarsest.cpp convection.cpp cycle.cpp hierarchy.cpp level.cpp row_properties.cpp singletons.cpp
  subsystem.cpp unknowns.cpp vertex_patches.cpp
  coarsening/aggregation.cpp coarsening/column_colors.cpp coarsening/galerkin.cpp
  coarsening/ghosts.cpp coarsening/probing.cpp coarsening/prolongator.cpp coarsening/strength.cpp
  coarsening/vertex_space.cpp
  products/block_matrix.cpp products/matrix_product.cpp)
cementite_sources(cementite_host visits.cpp)
add_subdirectory(auxiliary)
add_subdirectory(geometric)

cementite_sources(cementite_fem
  cell_data.cpp cell_diameters.cpp generate.cpp grid.cpp refine.cpp supports.cpp ties.cpp topology.cpp
  cell_volumes.cpp
  coloring/device_coloring.cpp
  connectivity/bodies.cpp connectivity/facet_lists.cpp connectivity/incidence.cpp
  connectivity/node_cover.cpp connectivity/thin_walls.cpp connectivity/hanging_facets.cpp
  detail/device_basis.cpp detail/point_layout.cpp
  refinement/inherit_sets.cpp refinement/labelled_mesh.cpp refinement/pattern_tables.cpp
  refinement/parent_grid.cpp refinement/refined_part.cpp refinement/split_nodes.cpp refinement/subdivide.cpp
  sets/cell_sets.cpp sets/named_sets.cpp sets/predicates.cpp)
cementite_sources(cementite_host
  adjacency.cpp partition.cpp
  checks/jacobians.cpp checks/mesh_checks.cpp
  coloring/host_coloring.cpp
  detail/points.cpp
  overlap/facet_overlap.cpp overlap/facet_tree.cpp overlap/mesh_facets.cpp
  overlap/surface_facet.cpp
  partition/box_partition.cpp partition/local_partition.cpp partition/rebalance.cpp
  refinement/split_patterns.cpp)
add_subdirectory(adaptivity)

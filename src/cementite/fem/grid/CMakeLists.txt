target_sources(cementite PRIVATE detail/point_layout.cpp cell_diameters.cpp generate.cpp grid.cpp refine.cpp topology.cpp
                                 detail/device_coloring.cpp detail/incidence.cpp detail/node_cover.cpp
                                 detail/split_nodes.cpp)
target_sources(
  cementite_host PRIVATE adjacency.cpp partition.cpp detail/box_cut.cpp detail/cut.cpp
                         detail/facet_nodes.cpp detail/host_coloring.cpp detail/jacobians.cpp
                         detail/mesh_checks.cpp detail/split_patterns.cpp detail/subdivide.cpp)

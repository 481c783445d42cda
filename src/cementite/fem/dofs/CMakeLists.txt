target_sources(cementite PRIVATE apply_constraints.cpp constraints.cpp field_dofs.cpp rigid_body_modes.cpp
                                 detail/applied_constraints.cpp detail/condense.cpp detail/coupling_mask.cpp detail/field_nodes.cpp
                                 detail/node_graph.cpp detail/periodic_equations.cpp)
target_sources(cementite_host PRIVATE detail/elimination.cpp detail/points.cpp)
target_sources(cementite PRIVATE allocate.cpp dof_handler_base.cpp detail/blocks.cpp detail/numbering.cpp
                                 detail/ownership.cpp detail/spatial_order.cpp detail/split_gains.cpp detail/ties.cpp)

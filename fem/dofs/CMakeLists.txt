cementite_sources(cementite_fem
  allocate.cpp constraints.cpp dof_handler_base.cpp field_dofs.cpp rigid_body_modes.cpp
  constraints/applied_constraints.cpp constraints/apply_constraints.cpp constraints/condense.cpp
  constraints/distributed_condensation.cpp constraints/field_nodes.cpp
  constraints/hanging_nodes.cpp constraints/hanging_rows.cpp
  constraints/reaction_rows.cpp constraints/resolved_constraints.cpp constraints/resultants.cpp
  moments/derivative_rows.cpp moments/moment_rules.cpp
  multi_point/periodic_equations.cpp multi_point/periodic_moments.cpp multi_point/periodic_pairs.cpp
  numbering/blocks.cpp numbering/numbering.cpp numbering/orient.cpp numbering/ownership.cpp
  numbering/spatial_order.cpp
  sparsity/condensed_cells.cpp sparsity/coupling_mask.cpp sparsity/node_graph.cpp
  ties/gather_surfaces.cpp)
cementite_sources(cementite_host
  multi_point/components.cpp multi_point/constraint_rows.cpp
  multi_point/distributed_elimination.cpp multi_point/elimination.cpp
  multi_point/node_matching.cpp
  ties/mortar_integrals.cpp ties/mortar_rows.cpp ties/tied_surfaces.cpp)

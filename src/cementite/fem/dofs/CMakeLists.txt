target_sources(cementite PRIVATE apply_constraints.cpp constraints.cpp)
target_sources(cementite PRIVATE allocate.cpp dof_handler_base.cpp detail/blocks.cpp detail/numbering.cpp
                                 detail/spatial_order.cpp)

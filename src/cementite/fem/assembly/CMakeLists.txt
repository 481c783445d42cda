target_sources(cementite_host PRIVATE strategy.cpp)
target_sources(cementite PRIVATE element_matrices.cpp detail/gather_rows.cpp detail/overlap.cpp detail/patches.cpp detail/plan.cpp
                                 detail/plan_items.cpp detail/records.cpp detail/selection.cpp detail/schemes.cpp
                                 detail/routine_reads.cpp detail/tiling.cpp)

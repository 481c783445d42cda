cementite_sources(cementite_fem
  adapt.cpp closure.cpp families.cpp forest.cpp hanging.cpp names.cpp new_cells.cpp new_labels.cpp
  redistribute.cpp split_rules.cpp twins.cpp)

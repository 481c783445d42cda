cementite_add_tests(grid coloring_test.cpp grid_test.cpp numbering_test.cpp refine_test.cpp)

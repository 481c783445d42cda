cementite_add_example(buckling main.cpp)

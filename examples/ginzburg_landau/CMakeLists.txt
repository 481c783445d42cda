cementite_add_example(ginzburg_landau main.cpp)

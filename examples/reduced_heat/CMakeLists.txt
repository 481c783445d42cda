cementite_add_example(reduced_heat main.cpp)

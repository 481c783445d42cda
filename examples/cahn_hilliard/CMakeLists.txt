cementite_add_example(cahn_hilliard main.cpp)

cementite_add_example(dg_heat main.cpp)

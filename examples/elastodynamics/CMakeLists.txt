cementite_add_example(elastodynamics main.cpp)

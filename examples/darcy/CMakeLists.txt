cementite_add_example(darcy main.cpp)

cementite_add_example(magnetostatics main.cpp)

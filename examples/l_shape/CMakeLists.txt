cementite_add_example(l_shape main.cpp)

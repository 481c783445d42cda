cementite_add_example(fillet main.cpp)

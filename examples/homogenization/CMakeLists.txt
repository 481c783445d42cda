cementite_add_example(homogenization main.cpp)

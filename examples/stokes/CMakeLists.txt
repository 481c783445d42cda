cementite_add_example(stokes main.cpp)

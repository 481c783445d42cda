cementite_add_example(navier_stokes main.cpp)

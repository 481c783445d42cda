cementite_add_example(helmholtz main.cpp)

cementite_add_example(waveguide main.cpp)

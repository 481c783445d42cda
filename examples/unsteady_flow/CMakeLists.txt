cementite_add_example(unsteady_flow main.cpp)

cementite_add_example(hyperelasticity main.cpp)

cementite_add_example(plasticity main.cpp)

cementite_add_example(notched_bar main.cpp)

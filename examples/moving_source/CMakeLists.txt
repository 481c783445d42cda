cementite_add_example(moving_source main.cpp)

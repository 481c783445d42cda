cementite_add_example(linear_shell main.cpp)

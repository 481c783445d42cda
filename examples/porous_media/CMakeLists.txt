cementite_add_example(porous_media main.cpp)

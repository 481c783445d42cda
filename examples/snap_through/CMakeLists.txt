cementite_add_example(snap_through main.cpp)

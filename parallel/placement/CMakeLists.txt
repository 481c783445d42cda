# Making plans and writing them for launchers. Applying one, which any program does, is in ../binding.
cementite_add_library(placement STATIC)
target_link_libraries(cementite_placement INTERFACE cementite_fem)
target_include_directories(cementite_placement PRIVATE ${cementite_include})
target_compile_features(cementite_placement PRIVATE cxx_std_20)
cementite_sources(cementite_placement launchers.cpp near_gpus.cpp tables.cpp write_erf.cpp)

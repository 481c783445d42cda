add_subdirectory(heat)
add_subdirectory(cuda_kernel)
add_subdirectory(hyperelasticity)
add_subdirectory(plasticity)

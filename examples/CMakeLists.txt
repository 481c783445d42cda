add_subdirectory(heat)
add_subdirectory(cuda_kernel)

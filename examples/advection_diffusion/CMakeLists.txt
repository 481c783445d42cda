add_executable(advection_diffusion main.cpp)
target_link_libraries(advection_diffusion PRIVATE Cementite::fem)

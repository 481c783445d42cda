add_executable(stokes main.cpp)
target_link_libraries(stokes PRIVATE Cementite::fem)

add_executable(cahn_hilliard main.cpp)
target_link_libraries(cahn_hilliard PRIVATE Cementite::fem)

add_executable(elastodynamics main.cpp)
target_link_libraries(elastodynamics PRIVATE Cementite::fem)

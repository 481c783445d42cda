add_executable(reduced_heat main.cpp)
target_link_libraries(reduced_heat PRIVATE Cementite::fem)

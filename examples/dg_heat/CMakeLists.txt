add_executable(dg_heat main.cpp)
target_link_libraries(dg_heat PRIVATE Cementite::fem)

add_executable(homogenization main.cpp)
target_link_libraries(homogenization PRIVATE Cementite::fem)

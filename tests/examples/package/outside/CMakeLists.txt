cmake_minimum_required(VERSION 3.22)
project(MyDriver LANGUAGES CXX)

find_package(Cementite 0.1 REQUIRED)
add_executable(tutorial tutorial.cpp)
target_link_libraries(tutorial PRIVATE Cementite::cementite)

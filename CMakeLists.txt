cmake_minimum_required(VERSION 3.22)
project(Cementite VERSION 0.1.0 LANGUAGES CXX)

option(CEMENTITE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/CementiteKokkos.cmake)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
add_subdirectory(src)

if(CEMENTITE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# A project to copy. Configure it with one of:
#   cmake -B build -DCMAKE_PREFIX_PATH=<where Cementite is installed>
#   cmake -B build -DCEMENTITE_URL=<its git repository> [-DCEMENTITE_TAG=<a tag or commit>]
cmake_minimum_required(VERSION 3.22)
project(MyDriver LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug checks a routine's indices" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos wants

set(CEMENTITE_URL "" CACHE STRING "Fetch and build Cementite from this git repository")
set(CEMENTITE_TAG main CACHE STRING "What to fetch")
if(CEMENTITE_URL)
  include(FetchContent)
  FetchContent_Declare(Cementite GIT_REPOSITORY ${CEMENTITE_URL} GIT_TAG ${CEMENTITE_TAG})
  FetchContent_MakeAvailable(Cementite)
else()
  find_package(Cementite 0.1 REQUIRED)
endif()

add_executable(driver main.cpp)
target_link_libraries(driver PRIVATE Cementite::cementite)

find_package(GTest REQUIRED)

# Tests take far longer to compile than to run. GPU code is optimized whatever this says.
add_compile_options(-O1)

add_library(test_fixtures STATIC support/fixtures.cpp)
target_compile_features(test_fixtures PUBLIC cxx_std_20)
target_include_directories(test_fixtures PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_fixtures
                           PRIVATE CEMENTITE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_fixtures PUBLIC GTest::gtest)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_fixtures Cementite::cementite)

# One program per folder, named test_<folder>.
function(cementite_add_tests folder)
  add_executable(test_${folder} ${ARGN})
  target_link_libraries(test_${folder} PRIVATE test_main)
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

foreach(folder core parallel elements grid linalg dofs assembly solvers multigrid petsc stepping post
               io physics examples)
  add_subdirectory(${folder})
endforeach()
target_sources(test_fixtures PRIVATE support/files.cpp)

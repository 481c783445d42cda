add_library(mistaken_routines OBJECT EXCLUDE_FROM_ALL routines.cpp)
target_link_libraries(mistaken_routines PRIVATE Cementite::cementite)
set_target_properties(mistaken_routines PROPERTIES EXPORT_COMPILE_COMMANDS OFF OPTIMIZE_DEPENDENCIES ON)
add_test(NAME mistakes
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/mistakes_test.cmake)
set_tests_properties(mistakes PROPERTIES RESOURCE_LOCK build)

cementite_add_tests(indices indices_test.cpp)
set_target_properties(test_indices PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

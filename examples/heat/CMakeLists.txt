add_executable(tutorial tutorial.cpp)
target_link_libraries(tutorial PRIVATE Cementite::fem)

if(TARGET command)
  add_subdirectory(command)
endif()

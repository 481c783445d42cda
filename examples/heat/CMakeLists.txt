cementite_add_example(tutorial tutorial.cpp)

if(TARGET command)
  add_subdirectory(command)
endif()

if(TARGET command_text)
  cementite_add_example(taylor_bar main.cpp)
  target_link_libraries(taylor_bar PRIVATE command_text)
endif()

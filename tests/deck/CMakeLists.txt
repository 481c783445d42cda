if(TARGET deck AND Python3_FOUND)
  add_test(NAME deck COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/deck_test.py)
  set_tests_properties(deck PROPERTIES ENVIRONMENT
                       "${mpi_environment};CEMENTITE_DECK=$<TARGET_FILE:deck>")
else()
  cementite_add_skipped_test(deck "needs python3, libcli11-dev and nlohmann-json3-dev")
endif()

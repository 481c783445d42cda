add_executable(hyperelasticity main.cpp)
target_link_libraries(hyperelasticity PRIVATE Cementite::fem)

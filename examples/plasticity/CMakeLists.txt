add_executable(plasticity main.cpp)
target_link_libraries(plasticity PRIVATE Cementite::fem)

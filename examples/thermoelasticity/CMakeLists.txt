add_executable(thermoelasticity main.cpp)
target_link_libraries(thermoelasticity PRIVATE Cementite::fem)
target_compile_definitions(thermoelasticity
                           PRIVATE HEAT_SINK="${PROJECT_SOURCE_DIR}/tests/data/meshes/heat-sink.msh")

cementite_add_example(thermoelasticity main.cpp)
target_compile_definitions(thermoelasticity
                           PRIVATE HEAT_SINK="${PROJECT_SOURCE_DIR}/tests/data/meshes/heat-sink.msh")

# A unity group of their own, so that only programs that use Bdf load SUNDIALS.
if(SUNDIALS_FOUND)
  cementite_sources(cementite_fem ../bdf.cpp ida.cpp)
  target_include_directories(cementite_fem SYSTEM PRIVATE ${SUNDIALS_INCLUDE_DIR})
  target_link_libraries(cementite_fem PRIVATE ${SUNDIALS_IDA_LIBRARY})
else()
  cementite_sources(cementite_fem ../bdf.cpp no_sundials.cpp)
endif()

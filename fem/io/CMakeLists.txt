cementite_sources(cementite_fem
  checkpoint.cpp matrix_market.cpp picture.cpp vtu.cpp vtu_series.cpp
  checkpoint/mesh_fingerprint.cpp
  vtu/set_classes.cpp)
cementite_sources(cementite_host
  checkpoint/record_file.cpp
  matrix_market/mtx_file.cpp matrix_market/mtx_reader.cpp matrix_market/mtx_writer.cpp
  vtu/pvtu.cpp vtu/vtk_cells.cpp vtu/vtk_mesh.cpp vtu/vtk_writer.cpp vtu/vtu_draft.cpp)

target_link_libraries(cementite_fem PRIVATE ${LZMA_LIBRARY})

if(ZLIB_FOUND)
  target_compile_definitions(cementite_host PRIVATE CEMENTITE_HAVE_ZLIB)
  target_link_libraries(cementite_host PRIVATE ZLIB::ZLIB)
  target_link_libraries(cementite_fem PRIVATE ZLIB::ZLIB)
endif()

if(VTK_FOUND)
  cementite_add_objects(cementite_vtk cementite_fem)
  cementite_sources(cementite_vtk picture/draw.cpp picture/raster.cpp picture/scene.cpp
                                  vtu/vtk_grid.cpp)
  foreach(module IN LISTS vtk_modules)
    target_link_libraries(cementite_vtk PRIVATE VTK::${module})
    target_link_libraries(cementite_fem INTERFACE $<LINK_ONLY:VTK::${module}>)
  endforeach()
else()
  cementite_sources(cementite_host picture/no_pictures.cpp)
endif()

cementite_sources(cementite_fem
  checkpoint.cpp matrix_market.cpp picture.cpp vtu.cpp vtu_series.cpp
  checkpoint/mesh_fingerprint.cpp checkpoint/regrow.cpp
  vtu/set_classes.cpp vtu/vtk_mesh.cpp vtu/vtk_packer.cpp vtu/vtu_array.cpp)
cementite_sources(cementite_host
  checkpoint/record_file.cpp
  matrix_market/mtx_file.cpp matrix_market/mtx_reader.cpp matrix_market/mtx_writer.cpp
  series/pvd_series.cpp
  vtu/deflate.cpp vtu/download.cpp vtu/pvtu.cpp vtu/vtk_cells.cpp vtu/vtk_writer.cpp
  vtu/vtu_draft.cpp)

target_link_libraries(cementite_fem PRIVATE ${LZMA_LIBRARY})

if(ZLIB_FOUND)
  target_compile_definitions(cementite_host PRIVATE CEMENTITE_HAVE_ZLIB)
  target_link_libraries(cementite_host PRIVATE ZLIB::ZLIB)
  target_link_libraries(cementite_fem PRIVATE ZLIB::ZLIB)
endif()

if(LibHDF5_FOUND)
  cementite_add_objects(cementite_hdf5 cementite_fem)
  cementite_sources(cementite_hdf5 vtkhdf/chunk_stream.cpp vtkhdf/hdf5_file.cpp vtkhdf/vtkhdf.cpp
                                   vtkhdf/vtkhdf_layout.cpp)
  target_include_directories(cementite_hdf5 SYSTEM PRIVATE ${LibHDF5_INCLUDE_DIR})
  target_link_libraries(cementite_fem PRIVATE ${LibHDF5_LIBRARY})
  if(LibHDF5_PARALLEL) # its header includes MPI's
    target_link_libraries(cementite_hdf5 PRIVATE MPI::MPI_CXX)
  endif()
else()
  cementite_sources(cementite_host vtkhdf/no_hdf5.cpp)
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

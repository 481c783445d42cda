include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Cementite)

install(FILES cementite.hpp TYPE INCLUDE)
install(FILES parallel/dense/gemm.h parallel/dense/gemm.f90
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cementite)
install(DIRECTORY core parallel fem DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cementite
        FILES_MATCHING PATTERN "*.hpp")
install(EXPORT CementiteTargets NAMESPACE Cementite:: DESTINATION ${config_folder})

configure_file(cmake/CementiteConfig.cmake.in package/CementiteConfig.cmake @ONLY)
write_basic_package_version_file(package/CementiteConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/CementiteConfig.cmake
              ${PROJECT_BINARY_DIR}/package/CementiteConfigVersion.cmake
              cmake/CementiteKokkos.cmake
        DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY examples/starter DESTINATION ${CMAKE_INSTALL_DATADIR}/cementite)
  install(DIRECTORY docs TYPE DOC)
  install(FILES README.md TYPE DOC)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()

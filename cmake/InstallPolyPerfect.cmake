# What `cmake --install` and CPack ship.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/PolyPerfect)

polyperfect_collect_programs(${PROJECT_SOURCE_DIR}/tools programs)
install(TARGETS PolyPerfect PolyPerfectPolyhedral PolyPerfectStrategyPlugin
  ${programs}
  EXPORT PolyPerfectTargets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY
  ${PROJECT_SOURCE_DIR}/include/polyperfect
  ${PROJECT_BINARY_DIR}/include/polyperfect
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN *.def
  PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/polyperfect)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md OPTIONAL
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/polyperfect)

set(POLYPERFECT_PYTHON_DIR lib/python3/dist-packages
  CACHE STRING "Where the Python package goes, below the prefix")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/polyperfect
  DESTINATION ${POLYPERFECT_PYTHON_DIR}
  PATTERN __pycache__ EXCLUDE)

install(EXPORT PolyPerfectTargets NAMESPACE PolyPerfect::
  DESTINATION ${package_dir})
configure_file(${PROJECT_SOURCE_DIR}/cmake/PolyPerfectConfig.cmake.in
  package/PolyPerfectConfig.cmake @ONLY)
write_basic_package_version_file(
  ${PROJECT_BINARY_DIR}/package/PolyPerfectConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/FindISL.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME polyperfect)
  set(CPACK_PACKAGE_CONTACT "The PolyPerfect developers")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_PACKAGE_DESCRIPTION
    "An MLIR pass, a plugin and tools that make affine loop nests perfect.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libmlir-${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}, libisl23")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "mlir-${LLVM_VERSION_MAJOR}-tools, libmlir-${LLVM_VERSION_MAJOR}-dev, libisl-dev")
  include(CPack)
endif()

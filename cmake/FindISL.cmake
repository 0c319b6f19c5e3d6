# Finds isl, which ships no CMake package, and defines the target ISL::ISL.
find_path(ISL_INCLUDE_DIR isl/cpp.h)
find_library(ISL_LIBRARY isl)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ISL
  REQUIRED_VARS ISL_LIBRARY ISL_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "On Debian, install libisl-dev.")

if(ISL_FOUND AND NOT TARGET ISL::ISL)
  add_library(ISL::ISL UNKNOWN IMPORTED GLOBAL)
  set_target_properties(ISL::ISL PROPERTIES
    IMPORTED_LOCATION ${ISL_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${ISL_INCLUDE_DIR})
endif()

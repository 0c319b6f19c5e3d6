file(GLOB sources CONFIGURE_DEPENDS *.cpp)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
if(NOT sources)
  return()
endif()

find_package(GTest REQUIRED)
add_executable(polyperfect-unit-tests EXCLUDE_FROM_ALL ${sources})
set_target_properties(polyperfect-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(polyperfect-unit-tests PRIVATE -O0)
target_link_libraries(polyperfect-unit-tests PRIVATE
  PolyPerfectPolyhedral GTest::gtest_main)
target_precompile_headers(polyperfect-unit-tests PRIVATE
  <gtest/gtest.h> <isl/cpp.h>)

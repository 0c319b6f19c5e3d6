configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_package(GTest REQUIRED)

# The tests of polyhedral/ link no MLIR.
function(add_unit_tests name pattern library)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  add_executable(${name}-unit-tests EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name}-unit-tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name}-unit-tests PRIVATE -O0)
  target_link_libraries(${name}-unit-tests PRIVATE ${library} GTest::gtest_main)
endfunction()

add_unit_tests(polyperfect *.cpp PolyPerfectPolyhedral)
target_precompile_headers(polyperfect-unit-tests PRIVATE
  <gtest/gtest.h> <isl/cpp.h>)
add_unit_tests(analysis Analysis/*.cpp PolyPerfect)

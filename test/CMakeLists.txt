find_program(POLYPERFECT_LIT NAMES lit lit.py REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit)
find_program(POLYPERFECT_MLIR_RUNNER NAMES mlir-runner mlir-cpu-runner
  NAMES_PER_DIR REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR})

# The stock mlir-runner loads this library, so it cannot use a sanitizer.
add_library(PolyPerfectHarness MODULE EXCLUDE_FROM_ALL Support/Harness.cpp)
target_compile_options(PolyPerfectHarness PRIVATE -O1 -fno-sanitize=all)
target_link_options(PolyPerfectHarness PRIVATE -fno-sanitize=all)
# Building the driver is enough to run most folders of tests.
add_dependencies(polyperfect-opt PolyPerfectHarness)

add_executable(apply-schedule EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/docs/examples/ApplySchedule.cpp)
set_target_properties(apply-schedule PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(apply-schedule PRIVATE PolyPerfect)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(toolchain.json.in toolchain.json @ONLY)
add_subdirectory(Unit)

polyperfect_collect_programs(${PROJECT_SOURCE_DIR} programs)
add_custom_target(polyperfect-test-programs)
add_dependencies(polyperfect-test-programs ${programs})
add_custom_target(check-polyperfect
  COMMAND ${POLYPERFECT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check-polyperfect polyperfect-test-programs)

add_test(NAME lit COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR}
  --target check-polyperfect)

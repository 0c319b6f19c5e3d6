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

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(toolchain.json.in toolchain.json @ONLY)
add_subdirectory(Unit)

# Sets `result` to the programs and plugins that `directory` defines.
function(polyperfect_collect_programs directory result)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  set(programs)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|MODULE_LIBRARY")
      list(APPEND programs ${target})
    endif()
  endforeach()
  foreach(child IN LISTS children)
    polyperfect_collect_programs(${child} below)
    list(APPEND programs ${below})
  endforeach()
  set(${result} ${programs} PARENT_SCOPE)
endfunction()

polyperfect_collect_programs(${PROJECT_SOURCE_DIR} programs)
add_custom_target(polyperfect-test-programs DEPENDS ${programs})
add_custom_target(check-polyperfect
  COMMAND ${POLYPERFECT_LIT} -sv
          --output ${CMAKE_CURRENT_BINARY_DIR}/results.json
          ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check-polyperfect polyperfect-test-programs)

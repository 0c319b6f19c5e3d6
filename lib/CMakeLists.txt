file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(PolyPerfect STATIC ${sources})
add_library(PolyPerfect::PolyPerfect ALIAS PolyPerfect)
add_subdirectory(TransformOps)

add_dependencies(PolyPerfect PolyPerfectPassesIncGen)
target_compile_features(PolyPerfect PUBLIC cxx_std_17)
target_include_directories(PolyPerfect PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
target_include_directories(PolyPerfect SYSTEM PUBLIC
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
# MLIR's headers must be read as they were when libMLIR was built.
if(NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(PolyPerfect PUBLIC NDEBUG)
endif()
# libLLVM holds a copy of isl, which a plugin always gets. Linking it first gives
# programs the same copy, and so the same output.
target_link_libraries(PolyPerfect PUBLIC MLIR LLVM PolyPerfectPolyhedral)
target_precompile_headers(PolyPerfect PRIVATE
  Compatibility.h
  <isl/cpp.h>
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/IR/IntegerSet.h>
  <mlir/IR/PatternMatch.h>
  <mlir/Pass/Pass.h>)

# The headers alone, for a plugin that registers a guard strategy.
add_library(PolyPerfectStrategyPlugin INTERFACE)
set_target_properties(PolyPerfectStrategyPlugin PROPERTIES EXPORT_NAME StrategyPlugin)
target_compile_features(PolyPerfectStrategyPlugin INTERFACE cxx_std_17)
target_include_directories(PolyPerfectStrategyPlugin INTERFACE
  $<TARGET_PROPERTY:PolyPerfect::PolyPerfect,INTERFACE_INCLUDE_DIRECTORIES>)

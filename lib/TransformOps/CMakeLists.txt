set(LLVM_TARGET_DEFINITIONS TransformOps.td)
mlir_tablegen(TransformOps.h.inc -gen-op-decls EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
mlir_tablegen(TransformOps.cpp.inc -gen-op-defs EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
add_public_tablegen_target(PolyPerfectTransformOpsIncGen)
add_dependencies(PolyPerfect PolyPerfectTransformOpsIncGen)

target_include_directories(PolyPerfect SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

// What the attributes of a loop ask of an HLS tool.
#ifndef POLYPERFECT_LIB_MODEL_LOOPDIRECTIVES_H
#define POLYPERFECT_LIB_MODEL_LOOPDIRECTIVES_H

#include "NestRequest.h"

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// ScaleHLS and Stream-HLS keep all directives of a loop in this attribute, as
/// in `#hls.ld<pipeline=true, targetII=1, dataflow=false, flatten=false>`.
inline constexpr llvm::StringLiteral kLoopDirective = "loop_directive";

/// Whether an HLS tool will unroll `loop` in full, so that no loop is left.
bool isUnrolled(mlir::Operation *loop, const NestRequest &request);

/// The copies of its body that an HLS tool will put in one iteration of `loop`;
/// 1 if no factor is stated.
uint64_t getUnrollFactor(mlir::Operation *loop, const NestRequest &request);

/// The attribute by which `loop` asks for a pipeline, if it does.
std::optional<mlir::NamedAttribute>
getPipelineDirective(mlir::Operation *loop, const NestRequest &request);

/// Whether an HLS tool will pipeline `loop`, and so unroll all loops in it.
inline bool isPipelined(mlir::Operation *loop, const NestRequest &request) {
  return getPipelineDirective(loop, request).has_value();
}

/// The II that the value of a pipeline directive asks for; 0 if it states none.
uint64_t getTargetII(mlir::Attribute directive);

/// Whether `loop` is to be flattened into the pipeline inside it.
bool asksToFlatten(mlir::Operation *loop);

/// Whether the nests in `op`, a loop or a function, are tasks that an HLS tool
/// will overlap. They must then stay apart.
bool isDataflow(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_LOOPDIRECTIVES_H

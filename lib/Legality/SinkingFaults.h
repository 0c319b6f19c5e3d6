// Where simple sinking changes what a band does.
#ifndef POLYPERFECT_LIB_LEGALITY_SINKINGFAULTS_H
#define POLYPERFECT_LIB_LEGALITY_SINKINGFAULTS_H

#include "Legality/SinkingModel.h"

namespace polyperfect::legality {

enum class Cause : uint8_t {
  /// A loop has no iteration in which a statement around it could run.
  EmptyLoop,
  /// The counter of a loop never equals `ub - step`.
  UnevenStep,
  /// A repeated load reads a later value, which is then used.
  OverwrittenLoad,
  /// An operation that may trap gets operands that it never had.
  PossibleTrap,
  /// An effect or an allocation whose result is needed happens again.
  RepeatedEffect,
  /// A repeated load follows what may free its buffer.
  FreedBuffer,
  /// An epilogue that may trap runs ahead of what may not return.
  EarlyTrap,
};

struct SinkingFault {
  Cause cause;
  /// The loop, the load or the operation that the cause speaks of.
  mlir::Operation *op;
  /// `{ [i0, ...] }`: the iterations of the first `depth` loops in which it
  /// happens. The other dimensions are free.
  isl::set iterations;
  unsigned depth;
};

/// Finds every fault of the band of `model`. Where there is none, the sunk
/// band computes the same. Nothing reads the memrefs in `deadAfterwards` before
/// it writes them again, once the band has ended. Throws as `SinkingModel`
/// does.
std::vector<SinkingFault>
findSinkingFaults(SinkingModel &model,
                  llvm::ArrayRef<mlir::Value> deadAfterwards);

} // namespace polyperfect::legality

#endif // POLYPERFECT_LIB_LEGALITY_SINKINGFAULTS_H

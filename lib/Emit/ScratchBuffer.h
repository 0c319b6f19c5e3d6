#ifndef POLYPERFECT_LIB_EMIT_SCRATCHBUFFER_H
#define POLYPERFECT_LIB_EMIT_SCRATCHBUFFER_H

#include "Build/Scratch.h"
#include "Emit/Invariants.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect {

/// Allocates `array` on the heap, at the insertion point of `builder`.
mlir::Value allocateArray(mlir::OpBuilder &builder, mlir::Location location,
                          const poly::Expansion &array, mlir::Type element,
                          Invariants &invariants);

/// The subscripts into `scratch`, as expressions of the loops of its nest.
llvm::SmallVector<poly::Expr> getSubscripts(const poly::Scratch &scratch);

/// The memref of a `poly::Scratch`.
class ScratchBuffer {
public:
  /// Allocates it at the insertion point of `builder`, which is next to `nest`.
  ScratchBuffer(mlir::OpBuilder &builder, mlir::Operation *nest,
                const poly::Scratch &scratch, mlir::Type element,
                Invariants &invariants);

  /// The element for one iteration of the loops with these `counters`. A single
  /// cell needs none.
  ScratchCell getCell(mlir::ValueRange counters) const;
  void free(mlir::OpBuilder &builder) const;

private:
  const poly::Scratch &scratch;
  Invariants &invariants;
  mlir::Value memref;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_SCRATCHBUFFER_H

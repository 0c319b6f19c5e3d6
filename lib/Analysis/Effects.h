// What an operation may do to memory. Every answer errs towards "it may".
#ifndef POLYPERFECT_LIB_ANALYSIS_EFFECTS_H
#define POLYPERFECT_LIB_ANALYSIS_EFFECTS_H

#include "Analysis/Speculation.h"
#include "polyhedral/Model/Aliasing.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace polyperfect {

/// The storage that a memref is a view of.
struct Buffer {
  /// The value at the end of the chain of views.
  mlir::Value root;
  /// Equal for the same storage: two `get_global`s of one symbol, say.
  const void *identity;
  poly::Origin origin;
  /// The `memref.distinct_objects` of which `root` is a result, if it is one.
  mlir::Operation *distinctGroup = nullptr;
};

Buffer findBuffer(mlir::Value memref, bool distinctArgs);

/// The ranked memref that `memref` only gives another type or a promise, so
/// that each element keeps its subscripts; null if there is none.
mlir::Value getSameElements(mlir::Value memref);

inline bool mayAlias(const Buffer &a, const Buffer &b) {
  return a.identity == b.identity ||
         (poly::mayOverlap(a.origin, b.origin) &&
          (!a.distinctGroup || a.distinctGroup != b.distinctGroup));
}

struct Effect {
  /// The operation itself, or one in its regions.
  mlir::Operation *op;
  /// Null if the effect may be on anything.
  mlir::Value memref;
  /// A write may also read. Freeing is a write; allocating is no effect.
  bool writes;
};

/// The effects of `op` and of all operations in its regions. One that
/// declares none, synchronizes threads or uses a stream may write anything.
llvm::SmallVector<Effect, 2> collectEffects(mlir::Operation *op);

/// Whether `op`, or an operation in it, may see or change the buffer of
/// `memref`. One that ends the program shows all memory to the caller.
bool mayTouch(mlir::Operation *op, mlir::Value memref, bool distinctArgs);

/// Whether `op` itself may write something that it does not name.
bool hasOpaqueEffect(mlir::Operation *op);

/// Whether `op` has a memref operand in a memory space that we do not know.
/// That may be a stream, whose accesses must run once and in order.
bool mayUseStream(mlir::Operation *op);

/// A load or a store of exactly one element.
struct ElementAccess {
  mlir::Value memref;
  mlir::AffineMap map;
  mlir::ValueRange operands;
  /// Null for a load.
  mlir::Value stored;
};

std::optional<ElementAccess> asElementAccess(mlir::Operation *op);

/// Whether `type` is a number or a vector: it refers to no memory, and a memref
/// can hold it.
bool isPlainData(mlir::Type type);

/// Whether `op` is a loop or a branch that runs its regions on its own thread.
bool isSequentialControl(mlir::Operation *op);

/// Whether `op` has no regions and does nothing but read memrefs.
bool onlyReads(mlir::Operation *op);

/// Whether `op` does nothing but allocate on the stack.
bool allocatesOnStack(mlir::Operation *op);

/// Whether `expr` divides by anything but a positive constant.
bool mayDivideByZero(mlir::AffineExpr expr);

/// The map of an `affine.apply`, `affine.min` or `affine.max`; else null.
mlir::AffineMap getComputedMap(mlir::Operation *op);

/// The bits of `index` at `op`, by the data layout.
unsigned getIndexWidth(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_EFFECTS_H

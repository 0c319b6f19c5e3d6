// What the validator knows about operations. These rules are deliberately not
// those of the pass, so that a mistake there is not repeated here. They list
// what is understood; any other operation may do anything.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_BEHAVIOUR_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_BEHAVIOUR_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace polyperfect::validate {

/// Whether `op` is one of the blank-separated `names` of `dialect`. Names serve
/// where the operations differ between versions of MLIR.
bool isNamed(mlir::Operation *op, llvm::StringRef dialect,
             llvm::StringRef names);
bool isInDialect(mlir::Operation *op, llvm::StringRef dialects);

enum class Purity : uint8_t {
  /// Its results are a function of its operands, and it never traps.
  Total,
  /// Its results are a function of its operands, but it may trap.
  Partial,
  /// It has effects or regions, or is not understood.
  Impure,
};

Purity getPurity(mlir::Operation *op);

/// Whether an operation that is not impure may turn operands that are not
/// poison into a result that is.
bool mayCreatePoison(mlir::Operation *op);

/// Whether an operation of `arith` has a flag that makes a promise, such as
/// `exact` or `nuw`. `nsw` does not count.
bool hasFlagsBesidesNsw(mlir::Operation *op);
bool hasNsw(mlir::Operation *op);

/// Whether `op` takes two integers, whose order makes no difference.
bool commutes(mlir::Operation *op);

/// Whether `op` allocates on the stack each time that it runs, at least once it
/// is lowered. Nothing gives that back before the function returns.
bool takesStack(mlir::Operation *op);

struct MemoryUse {
  /// Null if any memory may be touched.
  mlir::Value memref;
  bool writes;
};

/// What an impure operation, with all in its regions, may do.
struct Footprint {
  llvm::SmallVector<MemoryUse, 2> uses;
  /// It may free memory or never return.
  bool isBarrier = false;
  /// It may end the run, as a call may.
  bool mayExit = false;
  /// It only reads, so it may run any number of times.
  bool isRead = false;
};

Footprint getFootprint(mlir::Operation *op);

/// A load or a store of exactly one element.
struct Element {
  mlir::Value memref;
  mlir::AffineMap map;
  mlir::ValueRange operands;
  /// Null for a load.
  mlir::Value stored;
  /// In bytes: what the access states, or else the natural one.
  uint64_t alignment;
};

/// The alignment that an access to `type` has if it states none.
uint64_t getNaturalAlignment(mlir::Type type);

/// Whether the attributes of the access `now` promise nothing about its address
/// that those of `old` do not.
bool promisesNoMore(mlir::Operation *now, mlir::Operation *old);

std::optional<Element> asElement(mlir::Operation *op);

/// What `op` calls by name, as seen from `scope`; null if it is no such call.
mlir::Operation *findCallee(mlir::Operation *op, mlir::Operation *scope);

/// The width of `index` around `op`, by the data layout.
unsigned getWidthOfIndex(mlir::Operation *op);

/// The map of an `affine.apply`, `affine.min` or `affine.max`; else null.
mlir::AffineMap getAppliedMap(mlir::Operation *op);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_BEHAVIOUR_H

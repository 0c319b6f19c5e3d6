// Operations between loops that need not be statements, because their results
// can be had again wherever they are used.
#ifndef POLYPERFECT_LIB_MODEL_REMATERIALIZATION_H
#define POLYPERFECT_LIB_MODEL_REMATERIALIZATION_H

#include "Analysis/IndexReader.h"
#include "Model/LoopTree.h"

namespace polyperfect {

/// Where a value is computed in the perfect nest, outermost first.
enum class Rematerialization : uint8_t {
  /// It is defined outside the nest, or is computed before the anchor.
  Invariant,
  /// A `LocalBuffer`. One made before the nest serves all iterations.
  Buffer,
  /// In the innermost body, with no guard.
  Unguarded,
  /// Right before each use, since it may be undefined in other iterations.
  AtUse,
};

using Rematerializations = llvm::DenseMap<mlir::Value, Rematerialization>;

/// Nothing for a value that a statement computes or that a loop carries.
std::optional<Rematerialization>
findRematerialization(mlir::Value value,
                      const Rematerializations &rematerialized,
                      const LoopTree &tree);

/// The rematerialization of the results of `op`, given those of the values
/// before it.
std::optional<Rematerialization>
chooseRematerialization(mlir::Operation *op,
                        const Rematerializations &rematerialized,
                        const LoopTree &tree, IndexReader &reader);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_REMATERIALIZATION_H

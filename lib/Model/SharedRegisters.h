#ifndef POLYPERFECT_LIB_MODEL_SHAREDREGISTERS_H
#define POLYPERFECT_LIB_MODEL_SHAREDREGISTERS_H

#include "Model/LoopTree.h"

namespace polyperfect {

/// The `iter_args` and results of child loops that can live in the register of
/// the `iter_arg` of `loop` at `position`.
///
/// A value that is only handed from child loop to child loop, and then yielded,
/// keeps one register throughout. So does a tensor that is updated on the way,
/// since it must stay in one buffer.
llvm::SmallVector<mlir::Value>
findValuesInRegister(mlir::LoopLikeOpInterface loop, unsigned position,
                     const LoopTree &tree);

/// Throws an `Obstacle` if `value`, which needs a register of its own, is a
/// tensor that must bufferize. No loop that takes another tensor in some
/// iterations does.
void rejectCarriedTensor(mlir::Value value, Tensors tensors);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_SHAREDREGISTERS_H

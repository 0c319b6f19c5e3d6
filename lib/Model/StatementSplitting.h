#ifndef POLYPERFECT_LIB_MODEL_STATEMENTSPLITTING_H
#define POLYPERFECT_LIB_MODEL_STATEMENTSPLITTING_H

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// Gives an `iter_arg`, or the result of an `if`, its next value.
struct Transfer {
  mlir::Value target, source;
};

/// The operations of one statement. The transfers come last, all at once.
struct StatementOps {
  mlir::Location location;
  llvm::SmallVector<mlir::Operation *> ops = {};
  llvm::SmallVector<Transfer, 1> transfers = {};
  /// It is one speculatable or read-only operation that might be repeated.
  bool isCandidate = false;
};

/// Cuts `run`, the code between two loops, into statements. `consumer` is the
/// loop or the terminator whose operands the transfers of `run` are.
///
/// Pure code and loads whose results leave the run stand alone, so that each
/// can be repeated instead of carried. The rest is cut where nothing but memory
/// joins the parts, so that dependences can treat them apart.
llvm::SmallVector<StatementOps, 1>
splitIntoStatements(const StatementOps &run, mlir::Operation *consumer);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_STATEMENTSPLITTING_H

// Counters that a loop carries and steps by itself.
#ifndef POLYPERFECT_LIB_ANALYSIS_COUNTERS_H
#define POLYPERFECT_LIB_ANALYSIS_COUNTERS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <optional>
#include <variant>

namespace polyperfect {

/// Whether `value` is defined outside `loop`, or total operations that yield no
/// poison of their own compute it from such values.
bool isInvariantIn(mlir::Value value, mlir::Operation *loop);

/// An `scf.while` that runs while a counter has not reached a bound. The
/// counter is sure not to wrap around on its way there, unless `untilEqual`.
///
/// Its first region has a head, up to the test. `--lift-cf-to-scf` then adds an
/// `scf.if` on that test, with one side that goes on and one that leaves. The
/// side that goes on and the second region are the tail.
struct CountedWhile {
  /// What the next test gets for `argument`, of the first region.
  mlir::Value getNext(mlir::BlockArgument argument) const;
  /// What the counter is compared with. It is invariant.
  mlir::Value getBound() const { return bound->get(); }
  /// The constant by which `value` exceeds the counter, if there is one.
  std::optional<int64_t> findOffset(mlir::Value value) const;

  mlir::scf::WhileOp loop;
  /// All three are null if there is no such `scf.if`.
  mlir::scf::IfOp branch = nullptr;
  mlir::Block *goesOn = nullptr, *leaves = nullptr;
  /// The block that holds the inner loops, if there are any.
  mlir::Block *body = nullptr;

  mlir::BlockArgument counter = nullptr;
  int64_t step = 0;
  /// The test compares `counter + offset` with this operand.
  int64_t offset = 0;
  mlir::OpOperand *bound = nullptr;
  bool isUnsigned = false;
  /// Whether the loop still goes on at the bound itself.
  bool isInclusive = false;
  /// It steps by 1 or -1 until it meets the bound, wherever that lies.
  bool untilEqual = false;
  /// Whether flags promise that neither the step nor the offset wraps.
  bool isFlagged = false;
  /// The head is the body, and the tail is total. Else the head holds no loop.
  bool testsLast = false;
};

/// Reads `loop`, or gives a clause that says why it is not counted.
std::variant<CountedWhile, llvm::StringRef>
readCountedWhile(mlir::scf::WhileOp loop);

inline bool isCountedWhile(mlir::Operation *op) {
  auto loop = mlir::dyn_cast<mlir::scf::WhileOp>(op);
  return loop && std::holds_alternative<CountedWhile>(readCountedWhile(loop));
}

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_COUNTERS_H

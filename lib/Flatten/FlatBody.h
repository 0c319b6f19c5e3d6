#ifndef POLYPERFECT_LIB_FLATTEN_FLATBODY_H
#define POLYPERFECT_LIB_FLATTEN_FLATBODY_H

#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

#include <deque>

namespace polyperfect {

/// A value that the flat loop carries from trip to trip.
struct FlatRegister {
  mlir::Value initial;
  /// What the trip starts with.
  mlir::Value incoming;
  /// What it holds at the end of the code so far.
  mlir::Value current;
};

/// The body of a flat loop while it is written: straight code, and the state
/// that it steps. What does not depend on the state goes before the loop.
class FlatBody {
public:
  /// The flat loop will stand right before `root`.
  FlatBody(mlir::RewriterBase &rewriter, mlir::Operation *root);
  ~FlatBody();
  FlatBody(const FlatBody &) = delete;
  FlatBody &operator=(const FlatBody &) = delete;

  /// What a value of the input is in the current trip.
  mlir::Value get(mlir::Value input) const {
    return values.lookupOrDefault(input);
  }
  /// Whether `value`, one of the output, is there before the loop.
  bool isInvariant(mlir::Value value) const {
    return value.getParentBlock() != block;
  }

  FlatRegister &addRegister(mlir::Value initial);
  mlir::Value getConstant(mlir::TypedAttr value);
  mlir::Value getConstant(mlir::Type type, int64_t value);
  mlir::Value getBool(bool value) const { return value ? yes : no; }
  /// Stands for a value that is not computed yet.
  mlir::Value getPlaceholder(mlir::Type type);

  /// A total operation on `operands`; `leading` are the arguments of its
  /// builder before them.
  template <typename Op, typename... Leading>
  mlir::Value build(llvm::ArrayRef<mlir::Value> operands, Leading... leading) {
    placeAfter(operands);
    if constexpr (std::is_same_v<Op, mlir::arith::IndexCastOp>)
      return adopt(create<Op>(rewriter, location, leading..., operands[0]));
    else
      return adopt(
          create<Op>(rewriter, location, leading..., operands[0], operands[1]));
  }
  mlir::Value select(mlir::Value condition, mlir::Value a, mlir::Value b);
  /// False where `go` is, even if `test` is poison there.
  mlir::Value both(mlir::Value go, mlir::Value test) {
    return select(go, test, no);
  }
  mlir::Value either(mlir::Value a, mlir::Value b);

  /// Copies an operation of the input to the end of the body.
  void append(mlir::Operation *op);
  /// Copies one, whose operands must be invariant, before the loop.
  void hoist(mlir::Operation *op);
  /// Sets the insertion point to the end of the body.
  mlir::OpBuilder &atEnd();

  /// Each makes the loop, and returns it. `kept` are registers, of which the
  /// last values are needed; they are the loop's first results.
  mlir::Operation *finishAffineFor(int64_t total,
                                   llvm::ArrayRef<FlatRegister *> kept);
  mlir::Operation *finishFor(mlir::Value total,
                             llvm::ArrayRef<FlatRegister *> kept);
  /// It runs while `counter` and `bound` meet `predicate`.
  mlir::Operation *finishWhile(FlatRegister &counter,
                               mlir::arith::CmpIPredicate predicate,
                               mlir::Value bound,
                               llvm::ArrayRef<FlatRegister *> kept);

  mlir::IRMapping values;
  /// For the operations that step the state.
  mlir::Location location;

private:
  void placeAfter(llvm::ArrayRef<mlir::Value> operands);
  mlir::Value adopt(mlir::Operation *op);
  llvm::SmallVector<FlatRegister *>
  dropDeadState(llvm::ArrayRef<FlatRegister *> kept);
  template <typename Yield>
  void moveInto(mlir::Block *body, llvm::ArrayRef<FlatRegister *> state);

  mlir::RewriterBase &rewriter;
  mlir::Operation *root;
  /// An `scf.execute_region` that holds `block` until there is a loop.
  mlir::Operation *holder;
  mlir::Block *block;
  std::deque<FlatRegister> registers;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  llvm::DenseMap<mlir::Type, mlir::Value> placeholders;
  /// The operations that are no copies, and so may be dropped.
  llvm::DenseSet<mlir::Operation *> control;
  mlir::Value yes, no;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FLATTEN_FLATBODY_H

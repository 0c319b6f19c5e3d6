// How `Calls` keeps the bodies of callees. The pass may be rewriting a callee
// on another thread, so a caller reads a copy. The new body has the same
// effect.
#include "Analysis/Calls.h"

#include "Analysis/Speculation.h"
#include "Analysis/Threads.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace polyperfect;

/// A larger or deeper callee may touch anything. Dependence tests are quadratic
/// in the accesses.
static constexpr size_t kMaxCalleeSize = 1000;
static constexpr unsigned kMaxCallDepth = 16;

/// Null unless `op` is a call whose callee runs once, on the same thread.
static Attribute getPlainCallee(Operation *op) {
  return op->getName().getStringRef() == "func.call" && !synchronizes(op)
             ? op->getAttr("callee")
             : nullptr;
}

/// Whether the linker may put another body in the place of that of `function`.
static bool mayBeReplaced(Operation *function) {
  Attribute linkage = function->getAttr("llvm.linkage");
  std::string text = linkage ? llvm::to_string(linkage) : "";
  return StringRef(text).contains("weak") ||
         StringRef(text).contains("linkonce");
}

Block *Calls::getBody(Operation *op) const {
  Attribute name = copies.empty() ? nullptr : getPlainCallee(op);
  if (!name)
    return nullptr;
  Operation *table =
      tablesOfCopies.lookup(op->getParentOfType<FunctionOpInterface>());
  auto copy = copies.find(
      {table ? table : SymbolTable::getNearestSymbolTable(op), name});
  return copy != copies.end() && copy->second.function
             ? &copy->second.function->getRegion(0).front()
             : nullptr;
}

/// Returns the size of the callee, which is 0 if it cannot be read.
size_t Calls::copyCallee(const Call &call, unsigned depth) {
  FunctionOpInterface callee = call.callee;
  Attribute name = getPlainCallee(call.op);
  Operation *table = callee->getParentOp();
  if (!name || !callee.getFunctionBody().hasOneBlock() || depth > kMaxCallDepth)
    return 0;
  // While its entry is empty, a recursive call finds it unreadable.
  if (auto [known, isNew] = copies.try_emplace({table, name}); !isNew)
    return known->second.size;
  size_t size = 0;
  callee.getFunctionBody().walk([&](Operation *op) {
    if (Operation *inner = callees.lookup(op))
      size +=
          copyCallee({op, callee, cast<FunctionOpInterface>(inner)}, depth + 1);
    return ++size > kMaxCalleeSize ? WalkResult::interrupt()
                                   : WalkResult::advance();
  });
  if (size > kMaxCalleeSize || mayBeReplaced(callee) ||
      convergent.contains(callee.getNameAttr()) ||
      llvm::any_of(callee.front(),
                   [&](Operation &op) { return mayNotReturn(&op, this); }))
    return 0;
  Operation *copy = callee->clone();
  tablesOfCopies[copy] = table;
  copies[{table, name}] = {{copy, [](Operation *op) { op->erase(); }}, size};
  return size;
}

void Calls::copyCallees() {
  auto holdsLoop = [](FunctionOpInterface function) {
    return function
        .walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); })
        .wasInterrupted();
  };
  // Outside any loop, a call of a whole kernel is not worth a copy.
  for (const Call &call : calls)
    if (call.op->getParentOfType<LoopLikeOpInterface>() ||
        !holdsLoop(call.callee))
      copyCallee(call, 0);
}

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Marks.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "Validate/Lift/Buffers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static constexpr unsigned kMaxInlinedDepth = 8;
static constexpr size_t kMaxInlinedOps = 50'000;

/// Whether the linker may put another function in the place of `callee`.
static bool mayBeReplaced(Operation *callee) {
  std::string linkage;
  if (Attribute stated = callee->getAttr("llvm.linkage"))
    llvm::raw_string_ostream(linkage) << stated;
  return StringRef(linkage).contains("weak") ||
         StringRef(linkage).contains("linkonce");
}

/// Whether an attribute other than `llvm.noalias` may give `call` a way to be
/// undefined, which its body alone does not have.
static bool addsPromise(func::CallOp call, func::FuncOp callee) {
  auto isPromise = [](NamedAttribute entry) {
    StringRef name = entry.getName();
    if (!name.consume_front("llvm."))
      return name == "passthrough" || name == "memory_effects";
    return !llvm::is_contained(
        {"noalias", "linkage", "emit_c_interface", "signext", "zeroext"}, name);
  };
  auto holdsPromise = [&](ArrayAttr list) {
    return list && llvm::any_of(list.getAsRange<DictionaryAttr>(),
                                [&](DictionaryAttr entries) {
                                  return llvm::any_of(entries, isPromise);
                                });
  };
  return call->getAttr("arg_attrs") || call->getAttr("res_attrs") ||
         llvm::any_of(call->getAttrDictionary(), isPromise) ||
         llvm::any_of(callee->getAttrDictionary(), isPromise) ||
         holdsPromise(callee.getAllArgAttrs()) ||
         holdsPromise(callee.getAllResultAttrs());
}

/// Whether `call` keeps each `llvm.noalias` of its callee: no memory that is
/// written is reached both through such an argument and in another way.
static bool keepsNoAlias(func::CallOp call, func::FuncOp callee,
                         const ValidationOptions &options) {
  auto isNoAlias = [&](Value argument) {
    return callee.getArgAttr(*getArgumentPosition(argument), "llvm.noalias");
  };
  if (llvm::none_of(callee.getArguments(), isNoAlias))
    return true;
  llvm::MapVector<Value, bool> isWritten;
  for (Operation &op : callee.getBody().front())
    for (auto [memref, writes] : getFootprint(&op).uses) {
      if (!memref && writes)
        return false;
      if (memref)
        isWritten[traceBuffer(memref).root] |= writes;
    }
  auto trace = [&](Value root) {
    std::optional<unsigned> position = getArgumentPosition(root);
    return traceBuffer(position ? call.getOperand(*position) : root);
  };
  for (auto [root, writes] : isWritten)
    for (auto [other, otherWrites] : isWritten)
      if (root != other && (writes || otherWrites) &&
          getArgumentPosition(root) && isNoAlias(root) &&
          mayShareStorage(trace(root), trace(other), options))
        return false;
  return true;
}

/// Whether `op` of `callee` allocates once for each call, and nothing can tell
/// that its buffer outlives the call.
static bool staysInFrame(Operation *op, func::FuncOp callee) {
  return isa<memref::AllocaOp>(op) && op->getParentOp() == callee &&
         llvm::all_of(op->getUsers(), [&](Operation *user) {
           std::optional<Element> element = asElement(user);
           return element && element->stored != op->getResult(0);
         });
}

/// The number of operations that `callee` adds; nothing if it must stay a call.
static std::optional<size_t> measureCallee(func::FuncOp callee) {
  if (!callee.getBody().hasOneBlock() || mayBeReplaced(callee) ||
      !isa<func::ReturnOp>(callee.getBody().front().back()))
    return std::nullopt;
  size_t size = 0;
  WalkResult walk = callee.walk([&](Operation *op) {
    ++size;
    return (takesStack(op) && !staysInFrame(op, callee)) ||
                   isNamed(op, "llvm", "alloca")
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return walk.wasInterrupted() ? std::nullopt : std::optional(size);
}

static void replaceByBody(func::CallOp call, func::FuncOp callee) {
  Block &body = callee.getBody().front();
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  OpBuilder builder(call);
  for (Operation &op : body.without_terminator())
    if (Operation *copy = builder.clone(op, mapping);
        isa<memref::AllocaOp>(copy))
      setMark(copy, Mark::Framed);
  for (auto [result, returned] :
       llvm::zip(call.getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
}

// Caller and callee share a module, so a symbol means the same in both.
bool validate::inlineCalls(Operation *function, Operation *module, Side side,
                           const ValidationOptions &options) {
  DenseMap<Attribute, std::pair<func::FuncOp, std::optional<size_t>>> callees;
  auto isOwnCall = [](Operation *op) {
    return isa<func::CallOp>(op) &&
           !op->getParentWithTrait<OpTrait::SymbolTable>();
  };
  size_t added = 0;
  for (unsigned depth = 0; depth < kMaxInlinedDepth; ++depth) {
    size_t known = added;
    for (Operation *op : collectOps(function, isOwnCall)) {
      auto call = cast<func::CallOp>(op);
      auto [entry, isNew] = callees.try_emplace(call.getCalleeAttr());
      auto &[callee, size] = entry->second;
      if (isNew) {
        callee = dyn_cast_if_present<func::FuncOp>(
            SymbolTable::lookupSymbolIn(module, call.getCalleeAttr()));
        size = callee ? measureCallee(callee) : std::nullopt;
      }
      if (!size || added + *size > kMaxInlinedOps ||
          (side == Side::After &&
           (addsPromise(call, callee) || !keepsNoAlias(call, callee, options))))
        continue;
      added += *size;
      replaceByBody(call, callee);
    }
    if (added == known)
      break;
  }
  return added != 0;
}

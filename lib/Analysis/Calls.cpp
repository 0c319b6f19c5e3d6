#include "Analysis/Calls.h"

#include "Analysis/Effects.h"
#include "Analysis/Threads.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using poly::Origin;

/// Null unless `op` calls or launches a function that it names.
static SymbolRefAttr getCalleeName(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return op->getName().getStringRef() == "gpu.launch_func"
               ? op->getAttrOfType<SymbolRefAttr>("kernel")
               : nullptr;
  CallInterfaceCallable callable = call.getCallableForCallee();
  auto name = dyn_cast_if_present<SymbolRefAttr>(callable);
  if (auto pointer = dyn_cast_if_present<Value>(callable))
    matchPattern(pointer, m_Constant(&name));
  return name;
}

static bool isMemRef(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

static SmallVector<Value> getMemRefs(ValueRange values) {
  return llvm::to_vector_of<Value>(llvm::make_filter_range(values, isMemRef));
}

Calls::Calls(Operation *op) {
  SymbolTableCollection tables;
  bool isModule = !isa<FunctionOpInterface>(op);
  auto lookUp = [&](Operation *user, SymbolRefAttr name) {
    // A table for each function would take quadratic time.
    Operation *symbol = isModule ? tables.lookupNearestSymbolFrom(user, name)
                        : isa<FlatSymbolRefAttr>(name)
                            ? SymbolTable::lookupNearestSymbolFrom(user, name)
                            : nullptr;
    return dyn_cast_if_present<FunctionOpInterface>(symbol);
  };
  auto addCall = [&](Operation *call, FunctionOpInterface callee) {
    calls.push_back(
        {call, call->getParentOfType<FunctionOpInterface>(), callee});
    callees[call] = callee;
  };
  SmallVector<CallOpInterface> unresolved;
  SmallVector<FunctionOpInterface> addressed;
  op->walk([&](Operation *inner) {
    if (SymbolRefAttr name = getCalleeName(inner)) {
      if (FunctionOpInterface callee = lookUp(inner, name))
        addCall(inner, callee);
    } else if (auto call = dyn_cast<CallOpInterface>(inner)) {
      unresolved.push_back(call);
    } else if (inner->getNumResults() == 0 && inner->getNumOperands() > 1 &&
               isMemRef(inner->getOperand(0)) && asElementAccess(inner) &&
               asElementAccess(inner)->stored) {
      stored.push_back(inner->getOperand(0));
    } else if (inner->getNumResults() == 1 &&
               isa<FunctionType>(inner->getResult(0).getType()) &&
               matchPattern(inner->getResult(0), m_Constant(&name))) {
      if (FunctionOpInterface function = lookUp(inner, name))
        addressed.push_back(function);
    }
  });
  for (CallOpInterface call : unresolved)
    for (FunctionOpInterface callee : addressed)
      if (llvm::equal(callee.getArgumentTypes(),
                      call.getArgOperands().getTypes()))
        addCall(call, callee);
  findConvergentCallees(/*readsBodies=*/isModule);
  if (isModule) {
    copyCallees();
    findOverlaps();
    findDistinct(op);
  }
}

static bool isMarkedConvergent(Operation *function) {
  auto passed = function->getAttrOfType<ArrayAttr>("passthrough");
  return function->hasAttr("convergent") ||
         function->hasAttr("llvm.convergent") ||
         (passed &&
          llvm::is_contained(
              passed, StringAttr::get(function->getContext(), "convergent")));
}

void Calls::findConvergentCallees(bool readsBodies) {
  // What a kernel calls runs on the GPU too, and there a function whose body is
  // not known may hold a barrier.
  DenseSet<Operation *> onGpu;
  for (size_t before = SIZE_MAX; before != onGpu.size();) {
    before = onGpu.size();
    for (Call &call : calls)
      if (call.caller && (onGpu.contains(call.caller) || isGpuCode(call.op) ||
                          isMarkedConvergent(call.caller)))
        onGpu.insert(call.callee);
  }
  for (Call &call : calls)
    if (onGpu.contains(call.callee) &&
        (!readsBodies || call.callee.isExternal()))
      convergent.insert(SymbolTable::getSymbolName(call.callee));
  DenseSet<Operation *> seen;
  for (Call &call : calls)
    if (seen.insert(call.callee).second &&
        (isMarkedConvergent(call.callee) ||
         (readsBodies && findConvergent(call.callee))))
      convergent.insert(SymbolTable::getSymbolName(call.callee));
  for (size_t before = 0; before != convergent.size();) {
    before = convergent.size();
    for (Call &call : llvm::reverse(calls))
      if (call.caller && isa<CallOpInterface>(call.op) &&
          callsConvergent(call.op))
        convergent.insert(SymbolTable::getSymbolName(call.caller));
  }
}

bool Calls::callsConvergent(Operation *op) const {
  SymbolRefAttr name = convergent.empty() || !isa<CallOpInterface>(op)
                           ? nullptr
                           : getCalleeName(op);
  return name && convergent.contains(name.getLeafReference());
}

/// The buffers that `memref` may come from, as far as its function shows. An
/// operation that is no view or allocation may give any memref that goes into
/// it, that its regions yield, or that was stored. A call may return a global.
SmallVector<Buffer> Calls::findSources(Value memref) const {
  auto functionOf = [](Value value) {
    return value.getParentRegion()->getParentOfType<FunctionOpInterface>();
  };
  SmallVector<Buffer> sources;
  llvm::SetVector<Value> open;
  open.insert(memref);
  auto follow = [&](Operation *op) {
    for (Value operand : getMemRefs(op->getOperands()))
      open.insert(operand);
  };
  for (size_t k = 0; k < open.size(); ++k) {
    Buffer buffer = findBuffer(open[k], /*distinctArgs=*/false);
    Operation *owner = buffer.root.getDefiningOp();
    if (buffer.distinctGroup) {
      open.insert(
          owner->getOperand(cast<OpResult>(buffer.root).getResultNumber()));
      continue;
    }
    if (buffer.origin == Origin::Global ||
        functionOf(buffer.root) == functionOf(memref))
      sources.push_back(buffer);
    if (buffer.origin != Origin::Unknown)
      continue;
    if (!owner)
      owner = buffer.root.getParentRegion()->getParentOp();
    follow(owner);
    if (asElementAccess(owner))
      open.insert(stored.begin(), stored.end());
    for (Region &region :
         (callees.contains(owner) ? callees.at(owner) : owner)->getRegions())
      for (Block &block : region)
        if (!block.empty())
          follow(&block.back());
  }
  return sources;
}

/// `passed` are the globals that some call passes, and so an argument may be.
bool Calls::passesOverlap(const Call &call,
                          const DenseSet<const void *> &passed) const {
  auto mayBe = [&](const Buffer &a, const Buffer &b) {
    return a.identity == b.identity ||
           (a.origin == Origin::Argument &&
            (b.origin == Origin::Argument ? overlapping.contains(call.caller)
                                          : passed.contains(b.identity)));
  };
  SmallVector<Buffer> earlier;
  for (Value memref : getMemRefs(call.op->getOperands())) {
    SmallVector<Buffer> own = findSources(memref);
    for (const Buffer &a : own)
      for (const Buffer &b : earlier)
        if (mayBe(a, b) || mayBe(b, a))
          return true;
    earlier.append(own);
  }
  return false;
}

void Calls::findOverlaps() {
  DenseSet<const void *> passed;
  for (const Call &call : calls)
    for (Value memref : getMemRefs(call.op->getOperands()))
      for (const Buffer &source : findSources(memref))
        if (source.origin == Origin::Global)
          passed.insert(source.identity);
  for (size_t before = SIZE_MAX; before != overlapping.size();) {
    before = overlapping.size();
    for (const Call &call : calls)
      if (!overlapping.contains(call.callee) && passesOverlap(call, passed))
        overlapping[call.callee] = call.op->getLoc();
  }
}

std::optional<Location> Calls::findOverlappingCall(Operation *function) const {
  LocationAttr place = overlapping.lookup(function);
  return place ? std::optional<Location>(place) : std::nullopt;
}

static bool isCallByName(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  return call && isa<SymbolRefAttr>(call.getCallableForCallee());
}

DenseMap<Operation *, Calls::Uses> Calls::findUses(Operation *module) const {
  DenseMap<Operation *, Uses> uses;
  DenseMap<StringAttr, int> otherUses;
  module->walk([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && !function.isExternal())
      uses.try_emplace(op);
    op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
      ++otherUses[name.getLeafReference()];
      return WalkResult::skip();
    });
  });
  for (Call call : calls)
    if (auto own = uses.find(call.callee);
        own != uses.end() && isCallByName(call.op)) {
      own->second.directCalls.push_back(cast<CallOpInterface>(call.op));
      --otherUses[call.callee.getNameAttr()];
    }
  for (auto &[function, own] : uses)
    own.hasOthers = otherUses.lookup(SymbolTable::getSymbolName(function)) != 0;
  return uses;
}

/// It starts from all candidates, and drops those that a call speaks against.
/// What stays holds by induction on the depth of the calls.
void Calls::findDistinct(Operation *module) {
  for (Call &call : calls)
    if (isCallByName(call.op) && call.callee.isPrivate() &&
        !call.callee.isExternal() && module->isAncestor(call.callee) &&
        getMemRefs(call.op->getOperands()).size() >= 2)
      distinct.insert(call.callee);
  if (distinct.empty())
    return;
  DenseMap<Operation *, Uses> uses = findUses(module);

  auto speaksAgainst = [&](Call &call) {
    SmallVector<Buffer> earlier;
    for (Value memref : getMemRefs(call.op->getOperands())) {
      Buffer own = findBuffer(memref, distinct.contains(call.caller));
      if (llvm::any_of(earlier, [&](auto &one) { return mayAlias(one, own); }))
        return true;
      earlier.push_back(own);
    }
    return uses[call.callee].hasOthers;
  };
  for (size_t before = SIZE_MAX; before != distinct.size();) {
    before = distinct.size();
    for (Call &call : calls)
      if (distinct.contains(call.callee) && speaksAgainst(call))
        distinct.erase(call.callee);
  }
}

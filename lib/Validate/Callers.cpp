// The facts are a least fixed point. A function that others may call starts
// with every overlap possible, a private one with none, and each call adds its
// own.
#include "Validate/Callers.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Poison.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

void polyperfect::forEachSymbolUse(
    Operation *root, SymbolTableCollection &tables,
    function_ref<void(Operation *, Operation *)> visit) {
  root->walk([&](Operation *user) {
    user->getAttrDictionary().walk<WalkOrder::PreOrder>(
        [&](SymbolRefAttr name) {
          // An operation of an unknown dialect may or may not be a symbol
          // table.
          for (Operation *scope = user->getParentOp(); scope;
               scope = scope->getParentOp()) {
            if (!scope->hasTrait<OpTrait::SymbolTable>())
              continue;
            if (Operation *symbol = tables.lookupSymbolIn(scope, name)) {
              visit(user, symbol);
              break;
            }
          }
          return WalkResult::skip();
        });
  });
}

bool polyperfect::isDirectCall(Operation *user, Operation *function,
                               SymbolTableCollection &tables) {
  auto call = dyn_cast<CallOpInterface>(user);
  auto name =
      call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : nullptr;
  auto callee = dyn_cast<FunctionOpInterface>(function);
  return name && callee &&
         tables.lookupNearestSymbolFrom(user, name) == function &&
         call.getArgOperands().getTypes() == callee.getArgumentTypes();
}

static bool mayHoldAddress(Value value) {
  return !value.getType().isIntOrIndexOrFloat() &&
         !isa<VectorType>(value.getType());
}

/// The values that may flow to `root`, whose storage is unknown: the operands
/// of its operation, what is yielded or stored, and the globals of a callee.
static SmallVector<Value> findInflows(Value root) {
  Operation *op = root.getDefiningOp();
  if (!op)
    op = root.getParentBlock()->getParentOp();
  SmallVector<Value> inflows(op->getOperands());
  op->walk([&](Operation *inner) {
    if (inner->hasTrait<OpTrait::IsTerminator>())
      llvm::append_range(inflows, inner->getOperands());
  });
  if (Operation *callee = findCallee(op, op))
    callee->walk([&](memref::GetGlobalOp global) {
      inflows.push_back(global.getResult());
    });
  if (auto function = op->getParentOfType<FunctionOpInterface>();
      function && asElement(op))
    function->walk([&](Operation *other) {
      if (std::optional<Element> store = asElement(other);
          store && store->stored)
        inflows.push_back(store->stored);
    });
  llvm::erase_if(inflows, std::not_fn(mayHoldAddress));
  return inflows;
}

/// The buffer of `memref`, and if that is unknown, all that it may stand for.
static SmallVector<Buffer> findOrigins(Value memref) {
  SmallVector<Buffer> origins;
  llvm::SmallSetVector<Value, 4> values;
  values.insert(memref);
  for (size_t next = 0; next < values.size(); ++next) {
    origins.push_back(traceBuffer(values[next]));
    if (origins.back().kind == Buffer::Kind::Unknown &&
        !getArgumentPosition(origins.back().root))
      for (Value inflow : findInflows(origins.back().root))
        values.insert(inflow);
  }
  return origins;
}

/// Whether the two are slices of one memref that have no row or column in
/// common.
static bool areDisjointSlices(Value first, Value second) {
  auto findSlice = [](Value memref) {
    while (memref.getDefiningOp<memref::CastOp>())
      memref = getViewSource(memref);
    return memref.getDefiningOp<memref::SubViewOp>();
  };
  memref::SubViewOp a = findSlice(first), b = findSlice(second);
  if (!a || !b || a.getSource() != b.getSource() ||
      !a.getSourceType().getLayout().isIdentity())
    return false;
  auto endsBefore = [](memref::SubViewOp one, memref::SubViewOp other,
                       int64_t dim) {
    int64_t start = one.getStaticOffsets()[dim],
            size = one.getStaticSizes()[dim],
            limit = other.getStaticOffsets()[dim];
    return start >= 0 && size >= 0 && limit >= start && limit - start >= size &&
           one.getStaticStrides()[dim] == 1 &&
           other.getStaticStrides()[dim] > 0;
  };
  return llvm::any_of(llvm::seq(a.getSourceType().getRank()), [&](int64_t dim) {
    return endsBefore(a, b, dim) || endsBefore(b, a, dim);
  });
}

/// If one loop carries both, the pairs that they start as and go on as.
static SmallVector<std::pair<Value, Value>, 2> findCarriedPairs(Value a,
                                                                Value b) {
  auto first = dyn_cast<BlockArgument>(a), second = dyn_cast<BlockArgument>(b);
  if (!first || !second || first.getOwner() != second.getOwner())
    return {};
  Operation *op = first.getOwner()->getParentOp();
  if (!isNamed(op, "scf", "for") && !isNamed(op, "affine", "for"))
    return {};
  auto loop = cast<LoopLikeOpInterface>(op);
  return {
      {loop.getTiedLoopInit(first)->get(), loop.getTiedLoopInit(second)->get()},
      {loop.getTiedLoopYieldedValue(first)->get(),
       loop.getTiedLoopYieldedValue(second)->get()}};
}

/// For two operands of a call in a function with these `callers`.
static Overlap relateOperands(Value first, Value second,
                              const CallerFacts *callers) {
  Overlap most = Overlap::None;
  // Two buffers that a loop swaps are never the same.
  llvm::SmallSetVector<std::pair<Value, Value>, 4> pairs;
  pairs.insert({first, second});
  for (size_t next = 0; next < pairs.size(); ++next) {
    auto [a, b] = pairs[next];
    if (auto carried = findCarriedPairs(a, b); !carried.empty() && a != b) {
      pairs.insert(carried.begin(), carried.end());
    } else if (!areDisjointSlices(a, b) &&
               findOverlap(traceBuffer(a), traceBuffer(b), callers) !=
                   Overlap::None) {
      SmallVector<Buffer> others = findOrigins(b);
      for (const Buffer &one : findOrigins(a))
        for (const Buffer &other : others)
          most = std::max(most, findOverlap(one, other, callers));
    }
  }
  return most;
}

/// Raises `fact` to `level`, and returns whether it was lower.
template <typename Level>
static bool raiseTo(Level &fact, Level level) {
  return std::exchange(fact, std::max(fact, level)) < level;
}

static bool addGlobals(Value memref, const CallerFacts *callers,
                       CallerFacts::Argument &argument) {
  size_t known = argument.globals.size();
  bool hasChanged = false;
  auto add = [&](const void *global) {
    if (!llvm::is_contained(argument.globals, global))
      argument.globals.push_back(global);
  };
  for (const Buffer &origin : findOrigins(memref)) {
    bool mayBeAny = origin.kind == Buffer::Kind::Unknown;
    if (origin.kind == Buffer::Kind::Global)
      add(origin.identity);
    if (origin.kind == Buffer::Kind::Argument) {
      CallerFacts::Argument outer =
          callers->arguments[*getArgumentPosition(origin.root)];
      llvm::for_each(outer.globals, add);
      mayBeAny = outer.mayBeAnyGlobal;
    }
    hasChanged |= raiseTo(argument.mayBeAnyGlobal, mayBeAny);
  }
  return hasChanged || argument.globals.size() != known;
}

/// Adds what one call passes, and returns whether any of it is new.
static bool addCall(ValueRange operands, const CallerFacts *callers,
                    CallerFacts &callee) {
  ValidationOptions options;
  options.callers = callers;
  options.followCalls = true;
  bool hasChanged = false;
  for (auto [position, operand] : llvm::enumerate(operands)) {
    CallerFacts::Argument &argument = callee.arguments[position];
    hasChanged |=
        raiseTo(argument.mayBePoison,
                argument.mayBePoison || mayBePoison(operand, options));
    if (!isa<BaseMemRefType>(operand.getType()))
      continue;
    hasChanged |= addGlobals(operand, callers, argument);
    for (auto [other, earlier] :
         llvm::enumerate(operands.take_front(position))) {
      if (!isa<BaseMemRefType>(earlier.getType()))
        continue;
      hasChanged |= raiseTo(argument.overlaps[other],
                            relateOperands(operand, earlier, callers));
      callee.arguments[other].overlaps[position] = argument.overlaps[other];
    }
  }
  return hasChanged;
}

/// The last run of operands of `user` that has the types of the arguments of
/// `function`, as an indirect call or the launch of a kernel has.
static std::optional<ValueRange> findArguments(Operation *user,
                                               FunctionOpInterface function) {
  ArrayRef<Type> types = function.getArgumentTypes();
  for (ValueRange rest = user->getOperands();
       rest.size() >= types.size() && !rest.empty(); rest = rest.drop_back())
    if (ValueRange last = rest.take_back(types.size());
        last.getTypes() == types)
      return last;
  return std::nullopt;
}

Callers::Callers(Operation *module) {
  SymbolTableCollection tables;
  llvm::SetVector<Operation *> called, escaping;
  // For each function, those in it that may be calls, with their callees.
  llvm::MapVector<Operation *, SmallVector<std::pair<Operation *, Operation *>>>
      calls;
  auto addUse = [&](Operation *user, Operation *callee) {
    if (auto caller = user->getParentOfType<FunctionOpInterface>())
      calls[caller].emplace_back(user, callee);
  };
  forEachSymbolUse(module, tables, [&](Operation *user, Operation *symbol) {
    auto callee = dyn_cast<FunctionOpInterface>(symbol);
    if (!callee || callee.isExternal() || !module->isAncestor(symbol))
      return;
    bool isKnown = isDirectCall(user, symbol, tables) &&
                   user->getParentOfType<FunctionOpInterface>();
    (isKnown ? called : escaping).insert(symbol);
    addUse(user, symbol);
  });
  module->walk([&](CallOpInterface call) {
    if (isa<Value>(call.getCallableForCallee()))
      for (Operation *callee : escaping)
        addUse(call, callee);
  });

  module->walk([&](FunctionOpInterface function) {
    if (function.isExternal())
      return;
    bool isOpen = !function.isPrivate() || !called.contains(function) ||
                  escaping.contains(function);
    size_t count = function.getFunctionBody().getNumArguments();
    CallerFacts::Argument argument;
    argument.overlaps.assign(count, isOpen ? Overlap::Possible : Overlap::None);
    argument.mayBeAnyGlobal = isOpen;
    facts[function].arguments.assign(count, argument);
  });

  llvm::SetVector<Operation *> changed;
  for (const auto &entry : llvm::reverse(calls))
    changed.insert(entry.first);
  while (!changed.empty()) {
    Operation *caller = changed.pop_back_val();
    for (auto [user, callee] : calls.lookup(caller))
      if (auto operands =
              findArguments(user, cast<FunctionOpInterface>(callee));
          operands && addCall(*operands, find(caller), facts[callee]))
        changed.insert(callee);
  }
}

const CallerFacts *Callers::find(Operation *function) const {
  auto found = facts.find(function);
  return found == facts.end() ? nullptr : &found->second;
}

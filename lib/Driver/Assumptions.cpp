#include "Driver/Assumptions.h"

#include "Analysis/Facts.h"
#include "Backstop.h"
#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Assumption.h"
#include "polyhedral/Isl/Prover.h"

#include <deque>
#include <mutex>

using namespace mlir;
using namespace polyperfect;
using poly::Condition;

/// An `i1` is a flag, which `all >= 1` would rule out.
static bool isSize(Type type) {
  return type.isIntOrIndex() && !type.isInteger(1);
}

static bool hasSize(FunctionOpInterface function, unsigned position) {
  return position < function.getNumArguments() &&
         isSize(function.getArgumentTypes()[position]);
}

/// The clauses of `goals` that hold wherever `known` does, as far as can be
/// shown. Both are over so many arguments.
static Condition keepImplied(const Condition &goals, const Condition &known,
                             unsigned numArguments) try {
  if (goals.isAlways() || known.containsAll(goals))
    return goals;
  poly::Parameters parameters(numArguments);
  poly::Prover prover({}, parameters, kDefaultMaxOperations);
  Condition implied;
  auto keep = [&](const poly::Clause &goal) {
    bool holds = prover.implies(known, goal);
    if (holds)
      implied.add(goal);
    return holds;
  };
  prover.getIsl().withinBudget([&] {
    for (const poly::Clause &goal : goals.clauses())
      if (const auto &[expr, isEquality] = goal.constraints.front();
          !keep(goal) && isEquality && !goal.isNegated) {
        keep(poly::atLeast(expr, 0));
        keep(poly::atMost(expr, 0));
      }
  });
  return implied;
} catch (const poly::Overflow &) {
  return {};
}

/// What holds of the arguments that `call` passes.
static Condition describeCall(CallOpInterface call,
                              const Assumptions &assumptions) {
  Facts facts(call,
              assumptions.find(call->getParentOfType<FunctionOpInterface>()));
  SmallVector<Symbol> symbols;
  Condition ranges;
  for (auto [k, value] : llvm::enumerate(call.getArgOperands())) {
    Type type = value.getType();
    symbols.push_back(
        {isSize(type) && type.isSignlessIntOrIndex() ? value : nullptr});
    if (symbols.back().value)
      ranges.add(
          poly::liesWithin(poly::Expr::parameter(k),
                           facts.getRange(value) &
                               inferRange(value, false, getIndexWidth(call))));
  }
  return ranges & facts.describe(symbols);
}

struct Assumptions::Kernels {
  std::mutex mutex;
  /// Requests point into it.
  std::deque<FunctionFacts> facts;
};

class Assumptions::Solver {
public:
  Solver(Assumptions &result, Operation *op, const std::string &text,
         ArrayRef<FunctionOpInterface> functions)
      : place(op->getLoc()), result(result), op(op), text(text),
        functions(functions) {}

  /// Throws `BadAssumption`, which is about `place`.
  void run(const Calls &calls) {
    checkOption();
    bool seesCalls = !isa<FunctionOpInterface>(op);
    if (seesCalls)
      uses = calls.findUses(op);
    for (FunctionOpInterface function : functions) {
      Calls::Uses &own = uses[function];
      bool isCalledInside = !own.directCalls.empty() || own.hasOthers;
      if (!function.isPrivate() || (seesCalls && !isCalledInside))
        outside.insert(function);
      promises[function] = readPromise(function);
      if (own.hasOthers)
        doubt(function, function.getLoc(), "it has uses other than calls");
      else if (!seesCalls && function.isPrivate())
        doubt(function, function.getLoc(),
              "it is private, and only a pass on the module sees its calls");
    }
    if (seesCalls)
      return followCalls();
    for (Operation *function : outside)
      result.facts[function]->arguments = promises[function];
  }

  Location place;

private:
  /// A pass on one function may read the types of its siblings.
  void checkOption() const {
    poly::readArgumentAssumption({text}, {});
    for (unsigned position : poly::findNamedArguments(text)) {
      auto has = [&](FunctionOpInterface one) {
        return hasSize(one, position);
      };
      if (llvm::none_of(functions, has) &&
          (!isa<FunctionOpInterface>(op) || !op->getBlock() ||
           llvm::none_of(op->getBlock()->getOps<FunctionOpInterface>(), has)))
        throw poly::BadAssumption("the assumption '" + text + "' names " +
                                  poly::nameArgument(position) +
                                  ", which no function has as an integer");
    }
  }

  std::string readAttribute(FunctionOpInterface function) const {
    Attribute attribute = function->getDiscardableAttr(poly::kAssumeAttribute);
    if (!attribute)
      return "";
    std::string name = poly::kAssumeAttribute;
    if (!isa<StringAttr>(attribute))
      throw poly::BadAssumption(name + ": expected a string");
    std::string own = cast<StringAttr>(attribute).str();
    for (unsigned position : poly::findNamedArguments(own))
      if (!hasSize(function, position))
        throw poly::BadAssumption(
            name + " names " + poly::nameArgument(position) +
            ", which this function does not have as an integer");
    poly::readArgumentAssumption({own}, {});
    return own;
  }

  Condition readPromise(FunctionOpInterface function) try {
    place = function.getLoc();
    std::string own = readAttribute(function);
    unsigned indexWidth = getIndexWidth(function);
    std::tuple key(function.getFunctionType().getAsOpaquePointer(), indexWidth,
                   own);
    if (auto known = byType.find(key); known != byType.end())
      return known->second;
    std::vector<std::optional<Interval>> ranges;
    for (Type type : function.getArgumentTypes())
      ranges.push_back(isSize(type) ? std::optional(Interval::ofWidth(
                                          getWidth(type, indexWidth),
                                          type.isUnsignedInteger()))
                                    : std::nullopt);
    return byType[key] = poly::readArgumentAssumption({text, own}, ranges);
  } catch (const poly::BadAssumption &) {
    // The option need not fit a function that it does not bind.
    if (outside.contains(function) || function->hasAttr(poly::kAssumeAttribute))
      throw;
    return {};
  }

  void doubt(FunctionOpInterface function, Location cause, StringRef reason) {
    if (!promises[function].isAlways())
      result.doubts.try_emplace(
          function,
          Obstacle{cause, ("the assumption is not taken in full for '" +
                           function.getName() + "': " + reason)
                              .str()});
  }

  /// All callers of `function` are done.
  void join(FunctionOpInterface function) {
    if (uses[function].hasOthers)
      return;
    const Condition &promise = promises[function];
    unsigned count = function.getNumArguments();
    std::optional<Condition> all;
    if (outside.contains(function))
      all = promise;
    for (CallOpInterface call : uses[function].directCalls) {
      Condition own;
      if (llvm::equal(call.getArgOperands().getTypes(),
                      function.getArgumentTypes()))
        own = describeCall(call, result);
      Condition kept = keepImplied(promise, own, count);
      if (!kept.containsAll(promise))
        doubt(function, call.getLoc(), "this call may pass other sizes");
      own.add(kept);
      all = all ? keepImplied(*all, own, count) & keepImplied(own, *all, count)
                : own;
    }
    result.facts[function]->arguments = all.value_or(Condition());
  }

  /// Callers come first. What is in a cycle, or behind one, gets nothing.
  void followCalls() {
    DenseMap<Operation *, SmallVector<FunctionOpInterface, 2>> callees;
    DenseMap<Operation *, unsigned> numWaiting;
    SmallVector<FunctionOpInterface> ready;
    for (FunctionOpInterface function : functions) {
      for (CallOpInterface call : uses[function].directCalls)
        if (auto caller = call->getParentOfType<FunctionOpInterface>()) {
          callees[caller].push_back(function);
          ++numWaiting[function];
        }
      if (numWaiting[function] == 0)
        ready.push_back(function);
    }
    while (!ready.empty()) {
      FunctionOpInterface function = ready.pop_back_val();
      join(function);
      for (FunctionOpInterface callee : callees[function])
        if (--numWaiting[callee] == 0)
          ready.push_back(callee);
    }
    for (FunctionOpInterface function : functions)
      if (numWaiting[function] > 0)
        doubt(function, function.getLoc(), "a recursion reaches it");
  }

  Assumptions &result;
  Operation *op;
  const std::string &text;
  ArrayRef<FunctionOpInterface> functions;
  DenseMap<Operation *, Calls::Uses> uses;
  /// The functions that have callers whom the assumption binds.
  DenseSet<Operation *> outside;
  DenseMap<Operation *, Condition> promises;
  std::map<std::tuple<const void *, unsigned, std::string>, Condition> byType;
};

Assumptions::Assumptions(Operation *op, const std::string &text,
                         const Calls &calls) {
  SmallVector<FunctionOpInterface> functions;
  bool isAssumed = !text.empty();
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    auto function = dyn_cast<FunctionOpInterface>(inner);
    if (function && !function.isExternal()) {
      functions.push_back(function);
      facts[inner] = std::make_shared<FunctionFacts>();
      facts[inner]->name = function.getNameAttr();
      isAssumed |= bool(inner->getDiscardableAttr(poly::kAssumeAttribute));
    } else if (!function && inner->getDiscardableAttr(poly::kAssumeAttribute)) {
      error = {inner->getLoc(),
               poly::kAssumeAttribute + std::string(" belongs on a function")};
    } else if (getAssertedCondition(inner)) {
      if (auto own = facts.find(inner->getParentOfType<FunctionOpInterface>());
          own != facts.end())
        own->second->hasAssertions = true;
    }
  });
  if (!isAssumed || error)
    return;
  Solver solver(*this, op, text, functions);
  if (std::optional<std::string> reason =
          runWithBackstop(kDefaultMaxOperations, [&] { solver.run(calls); })) {
    error = {solver.place, std::move(*reason)};
    facts.clear();
    return;
  }
  kernels = std::make_shared<Kernels>();
}

LogicalResult Assumptions::check() const {
  if (error)
    return emitError(error->location, error->reason);
  return success();
}

const FunctionFacts *Assumptions::find(Operation *function) const {
  auto own = facts.find(function);
  return own == facts.end() ? nullptr : own->second.get();
}

const FunctionFacts *
Assumptions::findForKernel(FunctionOpInterface kernel) const {
  auto call = dyn_cast_if_present<CallOpInterface>(kernel->getNextNode());
  if (!kernels || !call)
    return nullptr;
  FunctionFacts own{kernel.getNameAttr(), describeCall(call, *this)};
  std::scoped_lock lock(kernels->mutex);
  return &kernels->facts.emplace_back(std::move(own));
}

void Assumptions::explain(Operation *function) const {
  if (auto own = doubts.find(function); own != doubts.end())
    emitRemark(own->second.location, own->second.reason);
}

#include "Validate/Modules.h"

#include "Validate/CallBounds.h"
#include "Validate/Callers.h"

#include "Validate/AssumedSizes.h"
#include "Validate/Normalize/Normalize.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

#include <map>

using namespace mlir;
using namespace polyperfect;

namespace {

struct Member {
  std::string name;
  Operation *op;

  bool isModule() const {
    return op->hasTrait<OpTrait::SymbolTable>() &&
           !isa<FunctionOpInterface>(op) && op->getNumRegions() == 1;
  }
};

StringAttr getSymbolName(Operation *op) {
  return op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
}

/// Lists what the nested modules hold. What has no name is numbered by kind.
void collectMembers(Operation *module, const std::string &prefix,
                    std::vector<Member> &members) {
  DenseMap<OperationName, unsigned> counts;
  for (Operation &op : module->getRegion(0).getOps()) {
    std::string name = prefix;
    if (StringAttr symbol = getSymbolName(&op))
      name += "@" + symbol.str();
    else
      name += op.getName().getStringRef().str() + "#" +
              std::to_string(counts[op.getName()]++);
    members.push_back({name, &op});
    if (members.back().isModule())
      collectMembers(&op, name + "::", members);
  }
}

FunctionOpInterface asDefinition(Operation *op) {
  auto function = dyn_cast_if_present<FunctionOpInterface>(op);
  return function && !function.isExternal() ? function : nullptr;
}

bool isPrivateSymbol(Operation *op) {
  return getSymbolName(op) && SymbolTable::getSymbolVisibility(op) ==
                                  SymbolTable::Visibility::Private;
}

/// How the modules around two members differ. Their attributes hold the data
/// layout and the target, which give all the code in them its meaning.
std::optional<std::string> compareModules(Operation *before, Operation *after) {
  for (; before && after;
       before = before->getParentOp(), after = after->getParentOp()) {
    if (before->getName() != after->getName())
      return "the modules differ in kind";
    if (std::optional<std::string> name = findDifferingAttribute(before, after))
      return "the modules differ in the attribute '" + *name + "'";
  }
  return std::nullopt;
}

/// Whether `op` is unchanged, or is private and gone. The second module
/// verifies, so nothing there uses a symbol that is gone.
bool isKept(Operation *op, Operation *counterpart) {
  if (counterpart)
    return OperationEquivalence::isEquivalentTo(
        op, counterpart, OperationEquivalence::IgnoreLocations);
  return isPrivateSymbol(op);
}

/// Takes "proved" from each function that reaches a symbol that is not.
void withdrawProofsOfUsers(ArrayRef<Member> members,
                           MutableArrayRef<Verdict> verdicts) {
  DenseMap<StringAttr, SmallVector<size_t>> users;
  SmallVector<StringAttr> doubtful;
  for (size_t index = 0; index < members.size(); ++index) {
    if (verdicts[index].answer != Answer::Proved) {
      doubtful.push_back(getSymbolName(members[index].op));
      if (!verdicts[index].provedSizes)
        continue;
    }
    if (members[index].isModule())
      continue;
    members[index].op->walk([&](Operation *op) {
      op->getAttrDictionary().walk([&](SymbolRefAttr symbol) {
        users[symbol.getLeafReference()].push_back(index);
      });
    });
  }
  // Only a whole proof is held to the bounds of its callees.
  for (auto [member, verdict] : llvm::zip(members, verdicts))
    if (!verdict.bounds.empty())
      for (size_t index : users.lookup(getSymbolName(member.op)))
        verdicts[index].provedSizes.reset();
  while (!doubtful.empty()) {
    StringAttr symbol = doubtful.pop_back_val();
    for (size_t index : users.lookup(symbol)) {
      verdicts[index].provedSizes.reset();
      if (verdicts[index].answer != Answer::Proved)
        continue;
      verdicts[index] = {Answer::Unknown,
                         "uses @" + symbol.str() + ", which is not proved"};
      doubtful.push_back(getSymbolName(members[index].op));
    }
  }
}

/// A proof for the sizes that callers pass rests on what is assumed of those.
void passAssumptionsOn(
    ArrayRef<Member> members, MutableArrayRef<Verdict> verdicts,
    function_ref<ValidationOptions(Operation *)> getOptions) {
  llvm::SetVector<Operation *> assuming;
  for (auto [member, verdict] : llvm::zip(members, verdicts))
    if (!verdict.assumption.empty())
      assuming.insert(member.op);
  if (assuming.empty())
    return;
  DenseMap<Operation *, SmallVector<size_t>> users;
  SymbolTableCollection tables;
  for (size_t index = 0; index < members.size(); ++index)
    if (asDefinition(members[index].op))
      forEachSymbolUse(members[index].op, tables,
                       [&](Operation *, Operation *symbol) {
                         users[symbol].push_back(index);
                       });
  for (size_t next = 0; next < assuming.size(); ++next)
    for (size_t index : users.lookup(assuming[next]))
      if (verdicts[index].answer == Answer::Proved &&
          assuming.insert(members[index].op))
        verdicts[index].assumption = getOptions(members[index].op).assumption;
}

/// Holds each user of a function that is proved within bounds to them. That may
/// give it bounds of its own, to which its users are held in turn.
void passBoundsOn(ArrayRef<Member> members, MutableArrayRef<Verdict> verdicts,
                  function_ref<ValidationOptions(Operation *)> getOptions) {
  // In a recursion, the bounds may tighten for ever.
  constexpr unsigned kMaxTightenings = 16;
  llvm::SetVector<size_t> changed;
  DenseMap<Operation *, size_t> indices;
  for (auto [index, member] : llvm::enumerate(members)) {
    indices[member.op] = index;
    if (!verdicts[index].bounds.empty())
      changed.insert(index);
  }
  if (changed.empty())
    return;
  // For each symbol, the members that use it, and where.
  std::vector<std::map<size_t, SmallVector<Operation *>>> users(members.size());
  SymbolTableCollection tables;
  for (size_t index = 0; index < members.size(); ++index)
    if (!members[index].isModule())
      forEachSymbolUse(members[index].op, tables,
                       [&](Operation *user, Operation *symbol) {
                         if (indices.contains(symbol))
                           users[indices[symbol]][index].push_back(user);
                       });
  std::vector<unsigned> tightenings(members.size());
  while (!changed.empty()) {
    size_t callee = changed.pop_back_val();
    std::vector<ArgumentBound> bounds = verdicts[callee].bounds;
    if (++tightenings[callee] > kMaxTightenings)
      verdicts[callee] = {Answer::Unknown,
                          "a recursion may leave the bounds of its proof",
                          members[callee].op->getLoc()};
    if (verdicts[callee].answer != Answer::Proved)
      continue;
    for (const auto &[index, ops] : users[callee]) {
      if (verdicts[index].answer != Answer::Proved)
        continue;
      std::vector<BoundedUse> uses;
      for (Operation *user : ops)
        uses.push_back({user, isDirectCall(user, members[callee].op, tables),
                        members[callee].name, bounds});
      Verdict own = checkCallBounds(uses, getOptions(members[index].op));
      if (own.answer != Answer::Proved)
        verdicts[index] = own;
      for (const ArgumentBound &bound : own.bounds)
        if (addBound(verdicts[index].bounds, bound))
          changed.insert(index);
    }
  }
}

} // namespace

FailureOr<std::vector<SymbolVerdict>>
polyperfect::validateModule(Operation *before, Operation *after,
                            const std::string &assumption,
                            const ValidationOptions &options) {
  validate::loadDialects(before->getContext());
  std::vector<Member> members, afterMembers;
  collectMembers(before, "", members);
  collectMembers(after, "", afterMembers);
  llvm::StringMap<Operation *> counterparts;
  for (const Member &member : afterMembers)
    counterparts[member.name] = member.op;
  // A private function may have been inlined into all its users.
  DenseSet<Operation *> used;
  SymbolTableCollection tables;
  forEachSymbolUse(before, tables, [&](Operation *user, Operation *symbol) {
    if (!symbol->isAncestor(user))
      used.insert(symbol);
  });
  for (const Member &member : members)
    if (Operation *counterpart = counterparts.lookup(member.name);
        asDefinition(member.op) && !asDefinition(counterpart) &&
        (counterpart || !isPrivateSymbol(member.op) ||
         !used.contains(member.op)))
      return emitError(member.op->getLoc())
             << "the second file does not define " << member.name;

  FailureOr<AssumedSizes> sizes =
      AssumedSizes::read(before, assumption, options);
  if (failed(sizes))
    return failure();
  Callers callers(before);
  auto getOptions = [&](Operation *function) {
    ValidationOptions own = options;
    own.callers = callers.find(function);
    sizes->applyTo(function, own);
    return own;
  };
  std::vector<Verdict> verdicts(members.size());
  parallelFor(before->getContext(), 0, members.size(), [&](size_t index) {
    Operation *op = members[index].op;
    Operation *counterpart = counterparts.lookup(members[index].name);
    Verdict &verdict = verdicts[index];
    bool isModule = members[index].isModule();
    std::optional<std::string> difference;
    if (counterpart && isModule)
      difference = compareModules(op, counterpart);
    else if (counterpart && asDefinition(op))
      difference =
          compareModules(op->getParentOp(), counterpart->getParentOp());
    if (difference) {
      verdict = {Answer::Unknown, *difference, op->getLoc(),
                 counterpart->getLoc()};
    } else if (FunctionOpInterface function = asDefinition(op);
               function && counterpart) {
      verdict =
          validateFunction(function, asDefinition(counterpart), getOptions(op));
    } else if ((isModule && counterpart) || isKept(op, counterpart)) {
      verdict.answer = Answer::Proved;
    } else {
      verdict.reason = "differs, and only function bodies can be validated";
      verdict.beforeLocation = op->getLoc();
    }
  });
  passBoundsOn(members, verdicts, getOptions);
  withdrawProofsOfUsers(members, verdicts);
  passAssumptionsOn(members, verdicts, getOptions);

  std::vector<SymbolVerdict> result;
  for (auto [member, verdict] : llvm::zip(members, verdicts))
    if ((asDefinition(member.op) && counterparts.contains(member.name)) ||
        verdict.answer != Answer::Proved)
      result.push_back({member.name, std::move(verdict),
                        asDefinition(member.op),
                        asDefinition(counterparts.lookup(member.name))});
  // What is new may run or be linked to by itself, unless it is private.
  for (const Member &member : members)
    counterparts.erase(member.name);
  for (const Member &member : afterMembers)
    if (counterparts.contains(member.name) && !isPrivateSymbol(member.op))
      result.push_back({member.name,
                        {Answer::Unknown, "only the second file has it",
                         std::nullopt, member.op->getLoc()}});
  return result;
}

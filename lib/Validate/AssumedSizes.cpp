#include "Validate/AssumedSizes.h"

#include "Validate/Callers.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Sizes.h"
#include "Validate/Normalize/Rewrites.h"
#include "Validate/Prove/Proof.h"
#include "polyhedral/Assumption.h"
#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Isl/IslSets.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Sizes in more pieces than this give way to their hull.
static constexpr unsigned kMaxContextPieces = 4;

static bool takesSize(FunctionOpInterface function, unsigned position) {
  return position < function.getNumArguments() &&
         isSizeType(function.getArgumentTypes()[position]);
}

/// Its members throw `BadAssumption`, which is about `place`.
class AssumedSizes::Reader {
public:
  Reader(Operation *root, const std::string &text,
         const ValidationOptions &options)
      : place(root->getLoc()), context(0), root(root), text(text),
        options(options) {}

  AssumedSizes run();

  Location place;

private:
  struct Node {
    /// The direct calls in the function, with their callees.
    SmallVector<std::pair<Operation *, Operation *>> calls;
    unsigned numWaiting = 0;
    bool escapes = false;
    /// What is known to get to it so far.
    isl::set sizes;
    SmallVector<std::string, 2> sources;
  };

  void checkNames() const;
  std::string readAttribute(FunctionOpInterface function) const;
  isl::set readPromise(FunctionOpInterface function, const std::string &own);
  void findCalls();
  void finish(FunctionOpInterface function,
              SmallVectorImpl<Operation *> &ready);

  poly::IslContext context;
  Operation *root;
  const std::string &text;
  const ValidationOptions &options;
  llvm::MapVector<Operation *, Node> nodes;
  AssumedSizes result;
};

// A pass on one function checks the option against the function's siblings.
void AssumedSizes::Reader::checkNames() const {
  poly::readArgumentAssumption({text}, {});
  if (isa<FunctionOpInterface>(root))
    return;
  for (unsigned position : poly::findNamedArguments(text))
    if (llvm::none_of(nodes, [&](const auto &entry) {
          return takesSize(cast<FunctionOpInterface>(entry.first), position);
        }))
      throw poly::BadAssumption("the assumption '" + text + "' names " +
                                poly::nameArgument(position) +
                                ", which no function has as an integer");
}

std::string
AssumedSizes::Reader::readAttribute(FunctionOpInterface function) const {
  Attribute attribute = function->getDiscardableAttr(poly::kAssumeAttribute);
  auto own = dyn_cast_if_present<StringAttr>(attribute);
  std::string name = poly::kAssumeAttribute;
  if (attribute && !own)
    throw poly::BadAssumption(name + ": expected a string");
  if (!own)
    return "";
  for (unsigned position : poly::findNamedArguments(own.strref()))
    if (!takesSize(function, position))
      throw poly::BadAssumption(
          name + " names " + poly::nameArgument(position) +
          ", which this function does not have as an integer");
  poly::readArgumentAssumption({own.str()}, {});
  return own.str();
}

isl::set AssumedSizes::Reader::readPromise(FunctionOpInterface function,
                                           const std::string &own) {
  std::vector<std::optional<poly::Interval>> ranges;
  isl::space space = isl::space::unit(context.get());
  for (Type type : function.getArgumentTypes()) {
    space = space.add_param(poly::nameArgument(ranges.size()));
    ranges.emplace_back();
    if (isSizeType(type))
      ranges.back() =
          poly::Interval::ofWidth(type.isIndex() ? getWidthOfIndex(function)
                                                 : type.getIntOrFloatBitWidth(),
                                  type.isUnsignedInteger());
  }
  return poly::toSet(context, space.add_unnamed_tuple(0),
                     poly::readArgumentAssumption({text, own}, ranges))
      .params();
}

void AssumedSizes::Reader::findCalls() {
  SymbolTableCollection tables;
  forEachSymbolUse(root, tables, [&](Operation *user, Operation *symbol) {
    auto *callee = nodes.find(symbol);
    if (callee == nodes.end())
      return;
    Operation *caller = user->getParentOfType<FunctionOpInterface>();
    if (!nodes.contains(caller) || !isDirectCall(user, symbol, tables)) {
      callee->second.escapes = true;
      return;
    }
    nodes.find(caller)->second.calls.emplace_back(user, symbol);
    ++callee->second.numWaiting;
  });
}

/// All callers of `function` are done. Passes its sizes on to its callees.
void AssumedSizes::Reader::finish(FunctionOpInterface function,
                                  SmallVectorImpl<Operation *> &ready) {
  Node &node = nodes.find(function)->second;
  isl::set sizes = poly::coalesced(node.sizes);
  if (sizes.n_basic_set() > kMaxContextPieces)
    sizes = sizes.unshifted_simple_hull();
  sizes = sizes.gist(
      getTypeRanges(context, sizes, function, getWidthOfIndex(function)));
  for (unsigned dim = isl_set_dim(sizes.get(), isl_dim_param); dim-- > 0;)
    if (!context.check(
            isl_set_involves_dims(sizes.get(), isl_dim_param, dim, 1)))
      sizes = context.manage(
          isl_set_project_out(sizes.release(), isl_dim_param, dim, 1));
  if (std::string printed = printSizes(sizes);
      !node.escapes && !printed.empty())
    result.entries[function] = {printed, llvm::join(node.sources, ", or ")};
  if (node.calls.empty())
    return;

  ValidationOptions own = options;
  result.applyTo(function, own);
  own.home = function;
  std::vector<std::string> passed(node.calls.size());
  if (function->hasTrait<OpTrait::IsIsolatedFromAbove>()) {
    IRMapping mapping;
    OwningOpRef<Operation *> copy = function->clone(mapping);
    branchOnAssertions(*copy);
    passed = findPassedSizes(
        cast<FunctionOpInterface>(*copy),
        llvm::map_to_vector(
            node.calls, [&](auto call) { return mapping.lookup(call.first); }),
        own);
  }
  for (auto [call, given] : llvm::zip(node.calls, passed)) {
    Node &callee = nodes.find(call.second)->second;
    callee.sizes = callee.sizes.unite(parseSizes(context, given));
    if (--callee.numWaiting == 0)
      ready.push_back(call.second);
  }
}

// What is in a cycle of calls, or behind one, is never ready and gets all
// sizes.
AssumedSizes AssumedSizes::Reader::run() {
  bool isAssumed = !text.empty();
  root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (function.isExternal())
      return;
    nodes.insert(
        {function, {{}, 0, false, parseSizes(context, "").complement(), {}}});
    isAssumed |= bool(function->getDiscardableAttr(poly::kAssumeAttribute));
  });
  if (!isAssumed)
    return {};
  checkNames();
  bool seesCalls = !isa<FunctionOpInterface>(root);
  if (seesCalls)
    findCalls();

  SmallVector<Operation *> ready;
  for (auto &[op, node] : nodes) {
    auto function = cast<FunctionOpInterface>(op);
    place = op->getLoc();
    std::string own = readAttribute(function);
    node.escapes |= function.isPrivate() && !seesCalls;
    if (!function.isPrivate() || (node.numWaiting == 0 && !node.escapes)) {
      node.sizes = readPromise(function, own);
      node.sources.push_back(text.empty() || own.empty()
                                 ? text + own
                                 : "(" + text + ") and (" + own + ")");
    }
    if (node.numWaiting == 0)
      ready.push_back(op);
    else
      node.sources.push_back("the sizes that its callers pass");
  }
  while (!ready.empty())
    finish(cast<FunctionOpInterface>(ready.pop_back_val()), ready);
  return std::move(result);
}

FailureOr<AssumedSizes> AssumedSizes::read(Operation *root,
                                           const std::string &text,
                                           const ValidationOptions &options) {
  Reader reader(root, text, options);
  try {
    return reader.run();
  } catch (const poly::Refusal &error) {
    return emitError(reader.place, error.what());
  } catch (const std::exception &error) {
    return emitError(reader.place, poly::describeInternalError(error));
  }
}

void AssumedSizes::applyTo(Operation *function,
                           ValidationOptions &options) const {
  Entry entry = entries.lookup(function);
  options.sizes = entry.sizes;
  options.assumption = entry.assumption;
}

#include "Transforms/ScopNames.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace polyperfect;

SmallVector<FunctionOpInterface> polyperfect::findFunctions(Operation *op) {
  SmallVector<FunctionOpInterface> functions;
  op->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    functions.push_back(function);
    return WalkResult::skip();
  });
  return functions;
}

std::string polyperfect::getQualifiedName(Operation *op) {
  auto symbol = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  std::string name = symbol ? symbol.str()
                            : std::to_string(std::distance(
                                  op->getBlock()->begin(), op->getIterator()));
  Operation *outer = op->getParentOp();
  return outer && outer->getParentOp() ? getQualifiedName(outer) + "::" + name
                                       : name;
}

FailureOr<std::vector<NamedNest>>
polyperfect::nameNests(FunctionOpInterface function,
                       const PerfectionOptions &options) {
  PerfectionOptions whole;
  whole.distinctArgs = options.distinctArgs;
  whole.maxOperations = options.maxOperations;
  auto collected = collectWorklist(function, whole);
  if (auto *error = std::get_if<Obstacle>(&collected))
    return emitError(error->location, error->reason);
  DenseMap<Operation *, const WorkItem *> items;
  for (const WorkItem &item : std::get<std::vector<WorkItem>>(collected))
    if (item.root)
      items[item.loop] = &item;

  std::string prefix = getQualifiedName(function) + "#";
  std::vector<NamedNest> nests;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (const WorkItem *item = items.lookup(op))
      nests.push_back({*item, prefix + std::to_string(nests.size())});
  });
  return nests;
}

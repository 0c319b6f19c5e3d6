#include "Driver/ScopNames.h"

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

std::vector<NamedNest> polyperfect::nameNests(FunctionOpInterface function,
                                              const Resolver &resolver) {
  PerfectionOptions whole;
  whole.loops = LoopKinds::Affine;
  whole.distinctArgs = resolver.options.distinctArgs;
  whole.maxOperations = resolver.options.maxOperations;
  std::vector<WorkItem> worklist = collectWorklist(function, resolver, whole);
  DenseMap<Operation *, const WorkItem *> items;
  for (const WorkItem &item : worklist)
    if (isa<affine::AffineForOp>(item.loop))
      items[item.loop] = &item;

  std::string prefix = getQualifiedName(function) + "#";
  std::vector<NamedNest> nests;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (const WorkItem *item = items.lookup(op))
      nests.push_back({*item, prefix + std::to_string(nests.size())});
  });
  return nests;
}

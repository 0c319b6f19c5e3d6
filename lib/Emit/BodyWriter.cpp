#include "Emit/BodyWriter.h"

#include "Compatibility.h"
#include "polyhedral/Guards/GuardTree.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;

BodyWriter::BodyWriter(OpBuilder &builder, const NestModel &model,
                       const poly::PerfectNest &perfect, Invariants &invariants,
                       Registers &registers, StatementWriter &statements)
    : builder(builder), model(model), perfect(perfect), invariants(invariants),
      registers(registers), statements(statements), blockStarts{0} {
  for (const poly::Block &block : perfect.blocks) {
    for (const poly::BandStatement &statement : block.statements) {
      order.push_back(&statement);
      for (const poly::Access &access :
           model.scop.bodies[statement.id].accesses)
        if (access.reads && access.storage)
          liveUntil[*access.storage] = order.size();
    }
    blockStarts.push_back(order.size());
  }
  for (const auto *lasting : {&perfect.carried, &perfect.escaping})
    for (const poly::Carried &one : *lasting)
      liveUntil[one.storage] = SIZE_MAX;
}

BodyWriter::Range BodyWriter::rangeOf(const poly::GuardNode &node) const {
  if (node.block)
    return {blockStarts[*node.block], blockStarts[*node.block + 1]};
  Range range{SIZE_MAX, 0};
  for (const auto *branch : {&node.then, &node.otherwise})
    for (const poly::GuardNode &inner : *branch) {
      auto [begin, end] = rangeOf(inner);
      range = {std::min(range.first, begin), std::max(range.second, end)};
    }
  return range;
}

template <typename If, typename Yield, typename... Args>
void BodyWriter::writeIf(Range range, bool isEntry, Filler then,
                         Filler otherwise, Args &&...condition) {
  llvm::SetVector<unsigned> written;
  for (size_t k = range.first; k < range.second; ++k)
    for (const poly::Access &access : model.scop.bodies[order[k]->id].accesses)
      if (access.writes && access.storage &&
          model.scop.storages[*access.storage].isRegister &&
          !registers.isExpanded(*access.storage))
        written.insert(*access.storage);
  SmallVector<unsigned> results, stored;
  SmallVector<Value> before;
  for (unsigned storage : written) {
    before.push_back(registers[storage]);
    if (isEntry ? registers.isInScratch(storage)
                : registers.isWrittenThrough(storage))
      stored.push_back(storage);
    else if (isEntry ? perfect.escapes(storage)
                     : liveUntil.lookup(storage) > range.second)
      results.push_back(storage);
  }

  Location location = range.first < range.second
                          ? model.code[order[range.first]->id].location
                          : model.loops.front()->getLoc();
  auto branch = create<If>(builder, location, registers.getTypes(results),
                           std::forward<Args>(condition)...,
                           /*withElseRegion=*/otherwise || !results.empty());
  for (Region &region : branch->getRegions()) {
    if (region.empty())
      continue;
    builder.setInsertionPointToStart(&region.front());
    if (Filler fill = region.getRegionNumber() == 0 ? then : otherwise)
      fill();
    if (!results.empty())
      create<Yield>(builder, location, registers.get(results));
    registers.set(written.getArrayRef(), before);
  }
  registers.set(results, branch.getResults());
  for (unsigned storage : stored)
    registers[storage] = nullptr;
  builder.setInsertionPointAfter(branch);
}

void BodyWriter::writeStatements(Range range, size_t numPredicates) {
  auto predicateAt = [&](size_t k) -> std::optional<Predicate> {
    if (k == range.second)
      return std::nullopt;
    ArrayRef<Predicate> all = model.code[order[k]->id].predicates;
    return numPredicates < all.size() ? std::optional(all[numPredicates])
                                      : std::nullopt;
  };
  for (size_t begin = range.first; begin < range.second;) {
    std::optional<Predicate> predicate = predicateAt(begin);
    if (!predicate) {
      statements.write(*order[begin++]);
      continue;
    }
    size_t end = begin;
    while (predicateAt(end) == predicate)
      ++end;
    auto inside = [&] { writeStatements({begin, end}, numPredicates + 1); };
    writeIf<scf::IfOp, scf::YieldOp>(
        {begin, end}, /*isEntry=*/false,
        predicate->isNegated ? Filler() : inside,
        predicate->isNegated ? inside : Filler(),
        statements.getValue(predicate->condition, *order[begin]));
    begin = end;
  }
}

/// With `whole`, the one block in `nodes` stands for what that writes.
void BodyWriter::writeNodes(const std::vector<poly::GuardNode> &nodes,
                            Filler whole) {
  for (const poly::GuardNode &node : nodes) {
    if (node.block) {
      whole ? whole() : writeStatements(rangeOf(node), 0);
      continue;
    }
    SmallVector<poly::Expr> exprs;
    SmallVector<bool> equalities;
    for (const poly::Constraint &constraint : node.test) {
      exprs.push_back(constraint.expr);
      equalities.push_back(constraint.isEquality);
    }
    auto [map, operands] = invariants.bind(exprs, statements.getCounters());
    auto then = [&] { writeNodes(node.then, whole); };
    auto otherwise = [&] { writeNodes(node.otherwise, whole); };
    writeIf<affine::AffineIfOp, affine::AffineYieldOp>(
        whole ? Range(0, order.size()) : rangeOf(node), bool(whole), then,
        node.otherwise.empty() ? Filler() : otherwise,
        IntegerSet::get(map.getNumDims(), map.getNumSymbols(), map.getResults(),
                        equalities),
        operands);
  }
}

void BodyWriter::writeEntry(Filler writeLoops) {
  writeNodes(poly::underGuard(perfect.entry, {poly::GuardNode{0}}), writeLoops);
}

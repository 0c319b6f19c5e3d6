#include "Raise/CountedLoops.h"

#include "Analysis/EnclosingContext.h"
#include "Analysis/Facts.h"
#include "Analysis/Speculation.h"
#include "Build/Branches.h"
#include "Build/Placeholders.h"
#include "Compatibility.h"
#include "Model/LoopTree.h"
#include "Raise/CarriedCounters.h"
#include "Raise/WhileBounds.h"
#include "polyperfect/Perfection.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace polyperfect;

namespace {

/// Replaces one counted `scf.while`. An iteration of the `scf.for` is the head
/// and then the tail. If the test comes first, a copy of the head follows the
/// loop. If it comes last, the tail runs once too often, which does no harm.
class WhileConverter {
public:
  WhileConverter(RewriterBase &rewriter, const CountedWhile &counted)
      : rewriter(rewriter), counted(counted), loop(counted.loop),
        location(loop.getLoc()), head(loop.getBeforeBody()),
        start(loop.getInits()[counted.counter.getArgNumber()]) {}

  scf::ForOp run(IndexReader &reader) {
    WhileBounds bounds(rewriter, counted,
                       hoistInvariant(rewriter, counted.getBound(), loop),
                       reader);
    SmallVector<Value> inits = loop.getInits();
    SmallVector<Value> kept = findValuesNeededOnExit();
    for (Value value : kept)
      inits.push_back(buildPlaceholder(rewriter, location, value.getType()));
    auto result = create<scf::ForOp>(
        rewriter, location, bounds.lower, bounds.upper, bounds.step, inits,
        [](OpBuilder &, Location, Value, ValueRange) {});
    result->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    result.getInductionVar().setLoc(counted.counter.getLoc());
    rewriter.setInsertionPointAfter(result);
    rewriter.replaceAllUsesWith(loop.getResults(), writeExit(result, kept));

    SmallVector<Value> arguments(result.getRegionIterArgs().begin(),
                                 result.getRegionIterArgs().end() -
                                     kept.size());
    rewriter.setInsertionPointToStart(result.getBody());
    arguments[counted.counter.getArgNumber()] =
        bounds.buildCounter(result.getInductionVar());
    moveBody(result.getBody(), arguments, kept);
    rewriter.eraseOp(loop);
    return result;
  }

private:
  /// The argument that gets `value` for the next iteration; null if none does.
  BlockArgument findHolder(Value value) const {
    for (BlockArgument argument : head->getArguments())
      if (argument != counted.counter && counted.getNext(argument) == value)
        return argument;
    return nullptr;
  }

  /// The values of the head that the way out uses.
  llvm::SetVector<Value> findUsedOnExit() {
    llvm::SetVector<Value> used;
    if (counted.leaves)
      getUsedValuesDefinedAbove(*counted.leaves->getParent(),
                                *counted.leaves->getParent(), used);
    for (Value value : loop.getConditionOp().getArgs())
      used.insert(value);
    used.remove_if([&](Value value) {
      return value.getParentBlock() != head ||
             (counted.branch && value.getDefiningOp() == counted.branch);
    });
    return used;
  }

  /// Those of them that need an `iter_arg` of their own.
  SmallVector<Value> findValuesNeededOnExit() {
    SmallVector<Value> needed;
    if (counted.testsLast)
      for (Value value : findUsedOnExit())
        if (!counted.findOffset(value) && !findHolder(value))
          needed.push_back(value);
    return needed;
  }

  /// Writes what follows the last test, and returns the results of the loop.
  SmallVector<Value> writeExit(scf::ForOp result, ArrayRef<Value> kept) {
    auto getConstant = [&](int64_t value) {
      Type type = start.getType();
      return create<arith::ConstantOp>(
          rewriter, location,
          rewriter.getIntegerAttr(
              type, APInt(64, value, true).sextOrTrunc(getWidth(type, 64))));
    };
    Value end =
        buildFinalValue(rewriter, result, start, getConstant(counted.step));
    IRMapping last;
    if (counted.testsLast) {
      last.map(kept, result.getResults().take_back(kept.size()));
      for (Value value : findUsedOnExit())
        if (std::optional<int64_t> offset = counted.findOffset(value))
          last.map(value,
                   rewriter.createOrFold<arith::AddIOp>(
                       location, end, getConstant(*offset - counted.step)));
        else if (BlockArgument holder = findHolder(value))
          last.map(value, result.getResult(holder.getArgNumber()));
    } else {
      last.map(head->getArguments(), result.getResults());
      last.map(counted.counter, end);
      for (Operation &op : head->without_terminator()) {
        if (&op == counted.branch)
          break;
        rewriter.clone(op, last);
      }
    }
    auto lookUp = [&](ValueRange values) {
      return llvm::map_to_vector(
          values, [&](Value value) { return last.lookupOrDefault(value); });
    };
    if (counted.leaves) {
      for (Operation &op : counted.leaves->without_terminator())
        rewriter.clone(op, last);
      last.map(counted.branch->getResults(),
               lookUp(counted.leaves->getTerminator()->getOperands()));
    }
    return lookUp(loop.getConditionOp().getArgs());
  }

  void moveBody(Block *body, ValueRange arguments, ValueRange kept) {
    scf::ConditionOp test = loop.getConditionOp();
    scf::YieldOp yield = loop.getYieldOp();
    yield->insertOperands(yield->getNumOperands(), kept);
    if (counted.branch)
      inlineSide(rewriter, counted.goesOn, counted.branch);
    rewriter.mergeBlocks(head, body, arguments);
    SmallVector<Value> passed = test.getArgs();
    rewriter.eraseOp(test);
    rewriter.mergeBlocks(loop.getAfterBody(), body, passed);
  }

  RewriterBase &rewriter;
  CountedWhile counted;
  scf::WhileOp loop;
  Location location;
  Block *head;
  Value start;
};

} // namespace

/// From the outside in, so that the ranges of the outer counters are known.
static void convertWhileLoops(RewriterBase &rewriter, Operation *scope,
                              MutableArrayRef<Operation *> levels,
                              const NestRequest &request) {
  // An outer loop's new form must not change what is known of an inner one.
  auto loops = llvm::map_to_vector(levels, [](Operation *level) {
    auto loop = dyn_cast<scf::WhileOp>(level);
    return loop ? std::get<CountedWhile>(readCountedWhile(loop))
                : CountedWhile();
  });
  IndexReader reader(levels.front(), scope, IndexReader::Purpose::Raise);
  Facts facts(scope, request.facts);
  facts.inform(reader);
  SmallVector<Operation *> entered;
  for (auto [level, counted] : llvm::zip(levels, loops)) {
    for (; !entered.empty() && !entered.back()->isAncestor(level);
         entered.pop_back())
      reader.leave();
    if (counted.loop)
      level = WhileConverter(rewriter, counted).run(reader);
    if (auto loop = dyn_cast<affine::AffineForOp>(level)) {
      reader.enter(loop.getInductionVar(), readRange(loop, reader));
    } else if (auto loop = dyn_cast<scf::ForOp>(level)) {
      bool isUnsigned = comparesUnsigned(loop);
      int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
      if (step <= 0)
        continue;
      reader.enter(
          loop.getInductionVar(),
          {reader.readBound(loop.getLowerBound(), BoundSide::Lower, isUnsigned),
           reader.readBound(loop.getUpperBound(), BoundSide::Upper, isUnsigned),
           step},
          isUnsigned);
    } else {
      continue;
    }
    entered.push_back(level);
  }
}

static void eraseUnusedTotalCode(RewriterBase &rewriter, Operation *scope) {
  SmallVector<Operation *> total;
  scope->walk([&](Operation *op) {
    if (isSafeToSpeculate(op))
      total.push_back(op);
  });
  for (Operation *op : llvm::reverse(total))
    if (op->use_empty())
      rewriter.eraseOp(op);
}

void polyperfect::makeCountersExplicit(RewriterBase &rewriter, Operation *scope,
                                       MutableArrayRef<Operation *> levels,
                                       const NestRequest &request) try {
  OpBuilder::InsertionGuard guard(rewriter);
  auto wasWhile = llvm::map_to_vector(
      levels, [](Operation *level) { return isa<scf::WhileOp>(level); });
  bool hasChanged = llvm::is_contained(wasWhile, true);
  if (hasChanged)
    convertWhileLoops(rewriter, scope, levels, request);
  // A counter that an inner loop steps shows only once that has a closed form.
  do {
    if (std::exchange(hasChanged, false))
      eraseUnusedTotalCode(rewriter, scope);
    for (size_t k = levels.size(); k-- > 0;)
      if (auto loop = dyn_cast<scf::ForOp>(levels[k]))
        if (scf::ForOp simpler =
                replaceCarriedCounters(rewriter, loop, wasWhile[k])) {
          levels[k] = simpler;
          hasChanged = true;
        }
  } while (hasChanged);
} catch (const poly::Overflow &overflow) {
  throw Obstacle{scope->getLoc(), overflow.what()};
}

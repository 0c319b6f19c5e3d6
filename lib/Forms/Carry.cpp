// Nothing may stand between the loops of a perfect band, so all that its
// `iter_args` do must come to happen in the innermost body. Passing a value
// down to the next loop and its result back up does nothing: such a chain, a
// recurrence, is one cell. What remains is a restart, on the first iteration of
// the loops that a recurrence spans, and an update by an outer loop's yield, on
// the last iteration of the loops below that one.
#include "Forms/Carry.h"

#include "Compatibility.h"
#include "Forms/BandDomains.h"
#include "Forms/Branches.h"
#include "Forms/Recurrences.h"
#include "Forms/Scratch.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

struct PlannedRecurrence : Recurrence {
  bool needsRestart = false;
  bool needsUpdate = false;
};

/// Holds on one end of a loop if `set` contains `operands`, or if `isNegated`,
/// if it does not.
struct EndTest {
  IntegerSet set;
  SmallVector<Value> operands;
  bool isNegated;
};

enum class End : uint8_t { First, Last };

} // namespace

static bool isPoison(Value value) {
  return value.getDefiningOp<ub::PoisonOp>();
}

/// Tests for an end of `loop`. With several bounds an end is a disjunction, so
/// the test is for its negation.
static EndTest testEnd(AffineForOp loop, End end) {
  AffineBound bound =
      end == End::First ? loop.getLowerBound() : loop.getUpperBound();
  AffineMap map = bound.getMap();
  AffineExpr iv = getAffineDimExpr(map.getNumDims(), loop.getContext());
  bool isNegated = map.getNumResults() > 1;
  SmallVector<AffineExpr> constraints;
  for (AffineExpr limit : map.getResults()) {
    AffineExpr next = iv + loop.getStepAsInt();
    if (end == End::First)
      constraints.push_back(isNegated ? iv - limit - 1 : iv - limit);
    else
      constraints.push_back(isNegated ? limit - next - 1 : next - limit);
  }
  SmallVector<bool> isEquality(constraints.size(),
                               end == End::First && !isNegated);
  EndTest test{IntegerSet::get(map.getNumDims() + 1, map.getNumSymbols(),
                               constraints, isEquality),
               llvm::to_vector(bound.getOperands()), isNegated};
  test.operands.insert(test.operands.begin() + map.getNumDims(),
                       loop.getInductionVar());
  return test;
}

/// Builds a value that is `chosen` where all `loops` are at `end`, and `other`
/// elsewhere.
static Value chooseAtEnd(OpBuilder &builder, ArrayRef<AffineForOp> loops,
                         End end, Value chosen, Value other) {
  if (loops.empty())
    return chosen;
  AffineForOp loop = loops.front();
  EndTest test = testEnd(loop, end);
  auto branch = create<AffineIfOp>(builder, loop.getLoc(), other.getType(),
                                   test.set, test.operands, true);
  Block *atEnd = branch.getThenBlock(), *elsewhere = branch.getElseBlock();
  if (test.isNegated)
    std::swap(atEnd, elsewhere);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(atEnd);
  create<AffineYieldOp>(
      builder, loop.getLoc(),
      chooseAtEnd(builder, loops.drop_front(), end, chosen, other));
  builder.setInsertionPointToEnd(elsewhere);
  create<AffineYieldOp>(builder, loop.getLoc(), other);
  return branch.getResult(0);
}

/// Returns a value from outside `scope` that `value` passes on along some path
/// through branches, and that in turn passes on `origin`; or null.
static Value findPassedOn(Value value, Value origin, Operation *scope,
                          DenseSet<Value> &visited) {
  if (value == origin)
    return value;
  auto result = dyn_cast<OpResult>(value);
  if (!result || !isBranch(result.getOwner()) || !visited.insert(value).second)
    return nullptr;
  for (Region &side : result.getOwner()->getRegions()) {
    Value yielded =
        side.front().getTerminator()->getOperand(result.getResultNumber());
    if (Value passed = findPassedOn(yielded, origin, scope, visited))
      return scope->isAncestor(result.getOwner()) ? passed : value;
  }
  return nullptr;
}

/// Makes `cell`, which holds `held`, hold `value` by the time `user` runs, and
/// returns what now stands for `value`. A branch that may pass `held` on gets
/// stores in place of its result, so the cell is written only when it changes.
static Value storeChanges(RewriterBase &rewriter, const ScratchCell &cell,
                          Value held, Value value, Operation *user) {
  if (value == held)
    return value;
  Operation *branch = value.getDefiningOp();
  DenseSet<Value> visited;
  Value passed =
      branch && branch->getBlock() == user->getBlock() && !isValidDim(value)
          ? findPassedOn(value, held, branch, visited)
          : nullptr;
  if (!passed) {
    rewriter.setInsertionPoint(user);
    cell.store(rewriter, user->getLoc(), value);
    return value;
  }
  passed = storeChanges(rewriter, cell, held, passed, branch);
  unsigned position = cast<OpResult>(value).getResultNumber();
  for (Region &side : branch->getRegions()) {
    Operation *yield = side.front().getTerminator();
    storeChanges(rewriter, cell, passed, yield->getOperand(position), yield);
  }
  rewriter.setInsertionPointAfter(branch);
  Value loaded = cell.load(rewriter, branch->getLoc());
  rewriter.replaceAllUsesWith(value, loaded);
  dropBranchResult(rewriter, branch, position);
  return loaded;
}

namespace {

class CarryRewrite {
public:
  CarryRewrite(RewriterBase &rewriter, AffineForOp root,
               const PerfectionOptions &options)
      : rewriter(rewriter), options(options) {
    getPerfectlyNestedLoops(band, root);
    for (Recurrence &recurrence : findRecurrences(band))
      if (mayStay(recurrence))
        kept.push_back(recurrence.positions.front());
      else
        recurrences.push_back({std::move(recurrence)});
  }

  FormsResult run() {
    if (recurrences.empty())
      return {band.front(), false, std::nullopt};
    if (std::optional<Obstacle> obstacle = plan())
      return {band.front(), false, std::move(obstacle)};
    allocateCells();
    restart();
    update();
    storeAndDropIterArgs();
    return {band.front(), true, std::nullopt};
  }

  bool needsWidening() {
    auto fitsInMemory = [&](const Recurrence &recurrence) {
      return MemRefType::isValidElementType(
          recurrence.getArgument(band).getType());
    };
    return !recurrences.empty() && llvm::all_of(recurrences, fitsInMemory) &&
           plan().has_value();
  }

private:
  ArrayRef<AffineForOp> getLoopsFrom(unsigned level) const {
    return ArrayRef(band).drop_front(level);
  }

  bool mayStay(const Recurrence &recurrence) {
    if (options.carry != Carry::Innermost || recurrence.top + 1 < band.size())
      return false;
    Value init = recurrence.getInit(band);
    return band.size() == 1 ||
           (recurrence.getResult(band).use_empty() &&
            llvm::none_of(band, [&](AffineForOp loop) {
              return llvm::is_contained(loop.getRegionIterArgs(), init);
            }));
  }

  std::optional<Obstacle> plan() {
    BandDomains domains(band, options.maxOperations);
    for (PlannedRecurrence &recurrence : recurrences) {
      Value argument = recurrence.getArgument(band);
      if (!MemRefType::isValidElementType(argument.getType())) {
        std::string reason = "no memref can hold a carried value of type ";
        llvm::raw_string_ostream(reason) << argument.getType();
        return Obstacle{band[recurrence.top].getLoc(), reason};
      }
      bool reachesBody = recurrence.getBottom() + 1 == band.size();
      recurrence.needsUpdate =
          !reachesBody && recurrence.getNext(band) != argument;
      recurrence.needsRestart =
          recurrence.top > 0 && !isPoison(recurrence.getInit(band)) &&
          !(reachesBody && recurrence.getResult(band).use_empty() &&
            domains.isSetBeforeRead(recurrence.positions.back(),
                                    recurrence.top));
      unsigned mustRunBelow = recurrence.needsRestart  ? recurrence.top
                              : recurrence.needsUpdate ? recurrence.getBottom()
                                                       : band.size();
      for (unsigned level = mustRunBelow + 1; level < band.size(); ++level)
        if (!domains.isNeverEmpty(level))
          return Obstacle{band[level].getLoc(),
                          "this loop may be empty, which leaves no iteration "
                          "in which to store an outer loop's carried value"};
    }
    return std::nullopt;
  }

  void allocateCells() {
    AffineForOp root = band.front();
    for (const Recurrence &recurrence : recurrences) {
      ScratchCell &cell = cells.emplace_back(allocateScratch(
          rewriter, band, options.carry == Carry::Array ? recurrence.top : 0,
          recurrence.getArgument(band).getType()));
      if (recurrence.top > 0)
        continue;
      rewriter.setInsertionPoint(root);
      cell.store(rewriter, root.getLoc(), recurrence.getInit(band));
      rewriter.setInsertionPointAfter(root);
      if (Value result = recurrence.getResult(band); !result.use_empty())
        rewriter.replaceAllUsesWith(result, cell.load(rewriter, root.getLoc()));
    }
  }

  /// Loads each cell at the start of the body. An outer recurrence comes first,
  /// so an inner one that starts from its argument finds the loaded value.
  void restart() {
    rewriter.setInsertionPointToStart(band.back().getBody());
    for (auto [recurrence, cell] : llvm::zip(recurrences, cells)) {
      Value value = cell.load(rewriter, band[recurrence.top].getLoc());
      held.push_back(value);
      if (recurrence.needsRestart)
        value = chooseAtEnd(rewriter, getLoopsFrom(recurrence.top), End::First,
                            recurrence.getInit(band), value);
      current.push_back(value);
      rewriter.replaceAllUsesWith(recurrence.getArgument(band), value);
    }
  }

  /// Works out each value at the end of the body. Inner loops yield first, so
  /// their results are known when an outer loop yields them.
  void update() {
    rewriter.setInsertionPoint(band.back().getBody()->getTerminator());
    for (unsigned level = band.size(); level-- > 0;) {
      for (auto [recurrence, value] : llvm::zip(recurrences, current))
        if (recurrence.getBottom() == level &&
            recurrence.getNext(band) != value)
          value = chooseAtEnd(rewriter, getLoopsFrom(level + 1), End::Last,
                              recurrence.getNext(band), value);
      for (auto [recurrence, value] : llvm::zip(recurrences, current))
        if (level > 0 && recurrence.top <= level &&
            level <= recurrence.getBottom())
          rewriter.replaceAllUsesWith(
              band[level].getResult(
                  recurrence.positions[level - recurrence.top]),
              value);
    }
  }

  void storeAndDropIterArgs() {
    // As operands of the yield, the values follow each replacement.
    Operation *yield = band.back().getBody()->getTerminator();
    for (unsigned position : kept)
      current.push_back(yield->getOperand(position));
    for (AffineForOp loop : band) {
      Operation *terminator = loop.getBody()->getTerminator();
      rewriter.modifyOpInPlace(terminator, [&] {
        terminator->setOperands(terminator == yield ? ValueRange(current)
                                                    : ValueRange());
      });
    }
    for (auto [index, cell] : llvm::enumerate(cells))
      storeChanges(rewriter, cell, held[index], yield->getOperand(index),
                   yield);
    rewriter.modifyOpInPlace(yield,
                             [&] { yield->eraseOperands(0, cells.size()); });

    SmallVector<Operation *> dummies;
    for (const Recurrence &recurrence : recurrences) {
      Operation *init = recurrence.getInit(band).getDefiningOp();
      if (init && init->hasTrait<OpTrait::ConstantLike>() &&
          !llvm::is_contained(dummies, init))
        dummies.push_back(init);
    }
    for (const ScratchCell &cell : cells)
      for (Operation *user : cell.buffer.getUsers())
        if (isa<AffineLoadOp>(user))
          dummies.push_back(user);

    ArrayRef<unsigned> positions = kept;
    for (AffineForOp &loop : llvm::reverse(band))
      loop = keepIterArgs(rewriter, loop, std::exchange(positions, {}));
    for (Operation *op : dummies)
      if (op->use_empty())
        rewriter.eraseOp(op);
  }

  RewriterBase &rewriter;
  const PerfectionOptions &options;
  SmallVector<AffineForOp> band;
  /// The positions of the innermost loop's `iter_args` that stay.
  SmallVector<unsigned> kept;
  /// The recurrences that move to memory; the other lists run in step.
  SmallVector<PlannedRecurrence> recurrences;
  SmallVector<ScratchCell, 2> cells;
  SmallVector<Value> held, current;
};

} // namespace

FormsResult polyperfect::carryInMemory(RewriterBase &rewriter, AffineForOp root,
                                       const PerfectionOptions &options) {
  return CarryRewrite(rewriter, root, options).run();
}

bool polyperfect::needsWideningToCarry(AffineForOp root,
                                       const PerfectionOptions &options) {
  IRRewriter unused(root.getContext());
  return options.carry != Carry::IterArgs &&
         CarryRewrite(unused, root, options).needsWidening();
}

void polyperfect::restartBySelect(RewriterBase &rewriter,
                                  ArrayRef<AffineForOp> band,
                                  const PerfectionOptions &options) {
  AffineForOp loop = band.back();
  unsigned level = band.size() - 1;
  Location location = loop.getLoc();
  SmallVector<std::pair<unsigned, bool>> restarts;
  BandDomains domains(band, options.maxOperations);
  for (OpResult result : loop.getResults()) {
    unsigned position = result.getResultNumber();
    if (isPoison(loop.getInits()[position]) ||
        (!result.use_empty() && !domains.isNeverEmpty(level)))
      continue;
    bool isSetByGuard = options.guardOp == GuardOp::Select &&
                        result.use_empty() &&
                        domains.isSetBeforeRead(position, level);
    restarts.push_back({position, !isSetByGuard});
  }

  EndTest test = testEnd(loop, End::First);
  Value condition;
  for (auto [position, needsSelect] : restarts) {
    OpOperand &init = loop.getInitsMutable()[position];
    Value first = init.get();
    if (needsSelect) {
      if (!condition) {
        rewriter.setInsertionPointToStart(loop.getBody());
        auto guard = create<AffineIfOp>(rewriter, location, test.set,
                                        test.operands, false);
        rewriter.setInsertionPoint(guard);
        condition = buildCondition(rewriter, guard);
        rewriter.eraseOp(guard);
      }
      rewriter.setInsertionPointAfterValue(condition);
      Value argument = loop.getRegionIterArgs()[position];
      auto select = create<arith::SelectOp>(rewriter, location, condition,
                                            test.isNegated ? argument : first,
                                            test.isNegated ? first : argument);
      rewriter.replaceAllUsesExcept(argument, select, select);
    }
    rewriter.setInsertionPoint(band.front());
    Value poison = create<ub::PoisonOp>(rewriter, location, first.getType());
    rewriter.modifyOpInPlace(loop, [&] { init.set(poison); });
    Operation *dummy = first.getDefiningOp();
    if (dummy && dummy->hasTrait<OpTrait::ConstantLike>() && dummy->use_empty())
      rewriter.eraseOp(dummy);
  }
}

#include "Raise/CarriedCounters.h"

#include "Analysis/Counters.h"
#include "Analysis/Effects.h"
#include "Analysis/Ranges.h"
#include "Analysis/Speculation.h"
#include "Build/Indices.h"
#include "Compatibility.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace polyperfect;

static constexpr size_t kMaxAddends = 16;

static Value hoistFrom(OpBuilder &builder, Value value, Operation *loop,
                       IRMapping &copies) {
  if (!loop->isAncestor(value.getParentRegion()->getParentOp()) ||
      copies.contains(value))
    return copies.lookupOrDefault(value);
  for (Value operand : value.getDefiningOp()->getOperands())
    hoistFrom(builder, operand, loop, copies);
  builder.clone(*value.getDefiningOp(), copies);
  return copies.lookup(value);
}

Value polyperfect::hoistInvariant(OpBuilder &builder, Value value,
                                  Operation *loop) {
  IRMapping copies;
  builder.setInsertionPoint(loop);
  return hoistFrom(builder, value, loop, copies);
}

/// The steps of `loop` from its lower bound to `end`, which is not below it, as
/// a value of `type`. With `roundsUp`, `end` need not be one of its iterations.
static Value countSteps(OpBuilder &builder, scf::ForOp loop, Value end,
                        Type type, bool roundsUp) {
  Location location = loop.getLoc();
  bool isUnsigned = comparesUnsigned(loop);
  unsigned indexWidth = getIndexWidth(loop);
  // In an index, the reader can see that the difference does not wrap.
  auto widen = [&](Value value) {
    return getWidth(value.getType(), indexWidth) < indexWidth
               ? resize(builder, value, builder.getIndexType(), isUnsigned)
               : value;
  };
  Value steps = builder.createOrFold<arith::SubIOp>(
      location, widen(end), widen(loop.getLowerBound()));
  Value step = widen(loop.getStep());
  if (!matchPattern(step, m_One()))
    steps =
        roundsUp
            ? builder.createOrFold<arith::CeilDivUIOp>(location, steps, step)
            : builder.createOrFold<arith::DivUIOp>(location, steps, step);
  return resize(builder, steps, type, /*isUnsigned=*/true);
}

Value polyperfect::buildFinalValue(OpBuilder &builder, scf::ForOp loop,
                                   Value start, Value increment) {
  Location location = loop.getLoc();
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
  Value end =
      comparesUnsigned(loop)
          ? builder.createOrFold<arith::MaxUIOp>(location, upper, lower)
          : builder.createOrFold<arith::MaxSIOp>(location, upper, lower);
  Value trips =
      countSteps(builder, loop, end, start.getType(), /*roundsUp=*/true);
  return builder.createOrFold<arith::AddIOp>(
      location, start,
      builder.createOrFold<arith::MulIOp>(location, trips, increment));
}

/// Whether the model would gain from knowing `value`: it goes into a subscript,
/// a view, a bound or a test, or into a call that may use it so.
static bool servesAsIndex(Value value) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(value);
  for (size_t k = 0; k < reached.size(); ++k)
    for (OpOperand &use : reached[k].getUses()) {
      Operation *user = use.getOwner();
      auto loop = dyn_cast<LoopLikeOpInterface>(user);
      if (BlockArgument inner =
              loop ? loop.getTiedLoopRegionIterArg(&use) : BlockArgument()) {
        reached.insert(inner);
        continue;
      }
      std::optional<ElementAccess> access = asElementAccess(user);
      if (loop || isa<scf::IfOp, ViewLikeOpInterface>(user) ||
          (access && llvm::is_contained(access->operands, reached[k])) ||
          (isa<CallOpInterface>(user) && reached[k].getType().isIndex()))
        return true;
      if (isSafeToSpeculate(user))
        reached.insert(user->result_begin(), user->result_end());
    }
  return false;
}

namespace {

/// The invariants that one iteration adds to an `iter_arg`.
struct Increment {
  /// Each with whether it is subtracted.
  SmallVector<std::pair<Value, bool>> addends;
  bool isNsw = true;
};

} // namespace

static std::optional<Increment> findIncrement(scf::ForOp loop,
                                              unsigned position) {
  Increment increment;
  Value value = loop.getYieldedValues()[position];
  while (value != loop.getRegionIterArg(position)) {
    Operation *op = value.getDefiningOp();
    StringRef name = op ? getArithName(op) : "";
    if ((name != "addi" && name != "subi") || !value.getType().isIntOrIndex() ||
        increment.addends.size() == kMaxAddends)
      return std::nullopt;
    unsigned side = name == "subi" || isInvariantIn(op->getOperand(1), loop);
    // The first iteration did not depend on it.
    Value addend = op->getOperand(side);
    if (!isInvariantIn(addend, loop) || mayBePoison(addend))
      return std::nullopt;
    increment.addends.emplace_back(addend, name == "subi");
    auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
    increment.isNsw &= flags && flags.hasNoSignedWrap();
    value = op->getOperand(1 - side);
  }
  return increment;
}

/// Replaces all uses of the `iter_arg` at `position`, and of its result.
static void computeCounter(RewriterBase &rewriter, scf::ForOp loop,
                           unsigned position, const Increment &increment) {
  Location location = loop.getLoc();
  Value start = loop.getInitArgs()[position];
  Value counter = start, last = start, sum;
  for (auto [addend, isSubtracted] : increment.addends) {
    Value own = hoistInvariant(rewriter, addend, loop);
    if (!sum)
      sum = create<arith::ConstantOp>(rewriter, location,
                                      rewriter.getZeroAttr(start.getType()));
    sum = isSubtracted
              ? rewriter.createOrFold<arith::SubIOp>(location, sum, own)
              : rewriter.createOrFold<arith::AddIOp>(location, own, sum);
  }
  if (sum) {
    rewriter.setInsertionPointAfter(loop);
    last = buildFinalValue(rewriter, loop, start, sum);
    // If neither is negative, no part is greater than the input's counter.
    auto isNatural = [&](Value value) {
      return inferRange(value, false, getIndexWidth(loop)).least >= 0;
    };
    auto flags = increment.isNsw && increment.addends.size() == 1 &&
                         !increment.addends[0].second && isNatural(start) &&
                         isNatural(sum)
                     ? arith::IntegerOverflowFlags::nsw
                     : arith::IntegerOverflowFlags::none;
    rewriter.setInsertionPointToStart(loop.getBody());
    Value steps = countSteps(rewriter, loop, loop.getInductionVar(),
                             start.getType(), /*roundsUp=*/false);
    counter = rewriter.createOrFold<arith::AddIOp>(
        location,
        rewriter.createOrFold<arith::MulIOp>(location, steps, sum, flags),
        start, flags);
  }
  rewriter.replaceAllUsesWith(loop.getRegionIterArg(position), counter);
  rewriter.replaceAllUsesWith(loop.getResult(position), last);
}

/// Neither the `dropped` arguments nor their results may have a use.
static scf::ForOp dropIterArgs(RewriterBase &rewriter, scf::ForOp loop,
                               const llvm::BitVector &dropped) {
  SmallVector<Value> inits;
  for (auto [position, init] : llvm::enumerate(loop.getInitArgs()))
    if (!dropped[position])
      inits.push_back(init);
  rewriter.setInsertionPoint(loop);
  auto shorter = create<scf::ForOp>(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), inits, [](OpBuilder &, Location, Value, ValueRange) {});
  shorter->setAttrs(loop->getAttrDictionary());
  shorter.getInductionVar().setLoc(loop.getInductionVar().getLoc());
  SmallVector<Value> arguments = {shorter.getInductionVar()}, results;
  unsigned next = 0;
  for (auto [position, init] : llvm::enumerate(loop.getInitArgs())) {
    arguments.push_back(dropped[position] ? init
                                          : shorter.getRegionIterArg(next));
    results.push_back(dropped[position] ? init : shorter.getResult(next++));
  }
  loop.getBody()->getTerminator()->eraseOperands(dropped);
  rewriter.mergeBlocks(loop.getBody(), shorter.getBody(), arguments);
  rewriter.replaceOp(loop, results);
  return shorter;
}

scf::ForOp polyperfect::replaceCarriedCounters(RewriterBase &rewriter,
                                               scf::ForOp loop,
                                               bool dropsDead) {
  llvm::BitVector dropped(loop.getNumResults());
  for (auto [position, argument] : llvm::enumerate(loop.getRegionIterArgs())) {
    bool isDead = dropsDead && argument.use_empty() &&
                  loop.getResult(position).use_empty();
    // A step that is no constant would cost a division in each iteration.
    std::optional<Increment> increment =
        isDead || !matchPattern(loop.getStep(), m_Constant())
            ? std::nullopt
            : findIncrement(loop, position);
    if (increment &&
        ((dropsDead && increment->addends.empty()) ||
         (argument.getType().isIntOrIndex() && servesAsIndex(argument))))
      computeCounter(rewriter, loop, position, *increment);
    else if (!isDead)
      continue;
    dropped.set(position);
  }
  return dropped.any() ? dropIterArgs(rewriter, loop, dropped) : nullptr;
}

#include "Raise/Raise.h"

#include "Analysis/Effects.h"
#include "Analysis/Facts.h"
#include "Analysis/Threads.h"
#include "Compatibility.h"
#include "Raise/CountedLoops.h"
#include "Raise/LoopLength.h"
#include "polyhedral/Guards/GuardTree.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using poly::Expr;

namespace {

class Raiser {
public:
  Raiser(RewriterBase &rewriter, Operation *scope, ArrayRef<Operation *> levels,
         const LoopTree &input, const NestRequest &request)
      : rewriter(rewriter), reader(findChildLoops(scope).front(), scope,
                                   IndexReader::Purpose::Raise),
        symbols(rewriter, scope, reader), root(findChildLoops(scope).front()),
        request(request), facts(scope, request.facts) {
    facts.inform(reader);
    for (auto [level, original] : llvm::zip_equal(levels, input.getLevels()))
      originals[level] = original;
  }

  RaisedLoops run() {
    visit(root);
    // Only now, since the reader knows these values by their addresses.
    while (!unused.empty()) {
      Operation *op = unused.pop_back_val();
      if (!op->use_empty() || !isSafeToSpeculate(op))
        continue;
      retire(op->getOperands());
      rewriter.eraseOp(op);
    }
    return std::move(result);
  }

private:
  /// Notes that `values` lose a use.
  void retire(ValueRange values) {
    for (Value value : values)
      if (Operation *op = value.getDefiningOp();
          op && op->getNumRegions() == 0 && isSafeToSpeculate(op) &&
          !reader.isOutside(value))
        unused.insert(op);
  }

  void visitBlock(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block))
      visit(&op);
  }

  void visit(Operation *op) {
    if (auto level = originals.find(op); level != originals.end()) {
      Operation *original = level->second;
      originals.erase(level);
      return raiseLoop(op, original);
    }
    if (isa<memref::LoadOp, memref::StoreOp>(op))
      return raiseAccess(op);
    if (auto branch = dyn_cast<scf::IfOp>(op))
      op = raiseBranch(branch);
    if (isa<scf::IfOp, AffineIfOp>(op))
      for (Region &region : op->getRegions())
        for (Block &block : region)
          visitBlock(block);
  }

  bool areAffine(ArrayRef<Expr> exprs) const {
    return llvm::all_of(
        exprs, [&](const Expr &expr) { return reader.isAffine(expr); });
  }

  void raiseAccess(Operation *op) {
    // The affine operations have no such promises.
    auto isNontemporal = op->getAttrOfType<BoolAttr>("nontemporal");
    if (op->hasAttr("alignment") || mayUseStream(op) ||
        (isNontemporal && isNontemporal.getValue()))
      return;
    ElementAccess access = *asElementAccess(op);
    SmallVector<Expr> subscripts;
    for (Value index : access.operands) {
      bool mayWrap = false;
      std::optional<Expr> subscript = reader.readSubscript(index, mayWrap);
      if (!subscript || mayWrap || !reader.getRanges().partsFit(*subscript))
        return;
      subscripts.push_back(std::move(*subscript));
    }
    auto [map, operands] = symbols.bind(subscripts, counters);
    rewriter.setInsertionPoint(op);
    Operation *raised =
        access.stored
            ? create<AffineStoreOp>(rewriter, op->getLoc(), access.stored,
                                    access.memref, map, operands)
            : create<AffineLoadOp>(rewriter, op->getLoc(), access.memref, map,
                                   operands)
                  .getOperation();
    copyAttributes(op, raised);
    retire(access.operands);
    rewriter.replaceOp(op, raised);
  }

  static void copyAttributes(Operation *from, Operation *to) {
    for (NamedAttribute attribute : from->getDiscardableAttrs())
      if (!to->hasAttr(attribute.getName()))
        to->setDiscardableAttr(attribute.getName(), attribute.getValue());
  }

  Operation *raiseBranch(scf::IfOp branch) {
    auto [condition, isExact] = reader.readTest(branch.getCondition(), true);
    std::vector<poly::GuardNode> tests =
        poly::underGuard(condition, {poly::GuardNode{0}});
    if (!isExact || tests.empty() || tests.front().block)
      return branch;
    // It must be one test, with the body on either side.
    bool isNegated = tests.front().then.empty();
    if (!(isNegated ? tests.front().otherwise : tests.front().then)
             .front()
             .block)
      return branch;
    SmallVector<Expr> sides;
    SmallVector<bool> isEquality;
    for (const poly::Constraint &constraint : tests.front().test) {
      // A constraint computes the difference, which the comparison did not.
      std::optional<Expr> side = reader.isAffine(constraint.expr)
                                     ? symbols.fit(constraint.expr, {-1, 1})
                                     : std::nullopt;
      if (!side)
        return branch;
      sides.push_back(std::move(*side));
      isEquality.push_back(constraint.isEquality);
    }
    auto [map, operands] = symbols.bind(sides, counters);
    rewriter.setInsertionPoint(branch);
    auto raised = create<AffineIfOp>(
        rewriter, branch.getLoc(), branch.getResultTypes(),
        IntegerSet::get(map.getNumDims(), map.getNumSymbols(), map.getResults(),
                        isEquality),
        operands, isNegated || branch.elseBlock());
    for (Region &side : branch->getRegions()) {
      if (side.empty())
        continue;
      Block &block =
          raised->getRegion(side.getRegionNumber() ^ isNegated).front();
      if (!block.empty())
        rewriter.eraseOp(&block.back());
      rewriter.mergeBlocks(&side.front(), &block);
      replaceTerminator<AffineYieldOp>(block, block.back().getOperands());
    }
    copyAttributes(branch, raised);
    retire(branch.getCondition());
    rewriter.replaceOp(branch, raised);
    return raised;
  }

  template <typename Yield>
  void replaceTerminator(Block &block, ValueRange values) {
    Operation *old = &block.back();
    rewriter.setInsertionPointToEnd(&block);
    create<Yield>(rewriter, old->getLoc(), values);
    rewriter.eraseOp(old);
  }

  std::vector<Expr> readBounds(Operation *loop, AffineMap map,
                               ValueRange operands) {
    if (std::optional<std::vector<Expr>> bounds = reader.read(map, operands))
      return *bounds;
    // The model takes a product of symbols as one, and so must the ranges.
    std::vector<Expr> bounds;
    rewriter.setInsertionPoint(loop);
    for (unsigned k = 0; k < map.getNumResults(); ++k) {
      Value bound = create<AffineApplyOp>(rewriter, loop->getLoc(),
                                          map.getSubMap(k), operands);
      retire(bound);
      bounds.push_back(reader.read(bound));
    }
    return bounds;
  }

  SmallVector<Dimension, 1> readDimensions(Operation *op) {
    SmallVector<Dimension, 1> dimensions;
    if (auto loop = dyn_cast<AffineParallelOp>(op)) {
      for (auto [k, counter] : llvm::enumerate(loop.getIVs()))
        dimensions.push_back({counter,
                              readBounds(op, loop.getLowerBoundMap(k),
                                         loop.getLowerBoundsOperands()),
                              readBounds(op, loop.getUpperBoundMap(k),
                                         loop.getUpperBoundsOperands()),
                              loop.getSteps()[k]});
      return dimensions;
    }
    auto loop = cast<LoopLikeOpInterface>(op);
    bool isUnsigned = comparesUnsigned(op);
    rewriter.setInsertionPoint(op);
    auto asValue = [&](OpFoldResult mixed) -> Value {
      if (auto value = dyn_cast<Value>(mixed))
        return value;
      Value constant = create<arith::ConstantIndexOp>(
          rewriter, op->getLoc(), *getConstantIntValue(mixed));
      retire(constant);
      return constant;
    };
    SmallVector<Value> inductions = *loop.getLoopInductionVars();
    for (auto [k, counter] : llvm::enumerate(inductions)) {
      Value lower = asValue((*loop.getLoopLowerBounds())[k]);
      Value upper = asValue((*loop.getLoopUpperBounds())[k]);
      Value step = asValue((*loop.getLoopSteps())[k]);
      dimensions.push_back(
          {counter, reader.readBound(lower, BoundSide::Lower, isUnsigned),
           reader.readBound(upper, BoundSide::Upper, isUnsigned),
           reader.read(step, isUnsigned), lower, upper, step});
    }
    return dimensions;
  }

  /// What a loop of the input becomes, while its dimensions are raised.
  struct Raised {
    Operation *loop, *original;
    SmallVector<AffineForOp, 1> loops = {};
    SmallVector<Value> carried = {};
    /// For each counter that is an offset: whether it counts steps, and whether
    /// it may go too far.
    struct Offset {
      unsigned dimension;
      bool countsSteps, needsGuard;
    };
    SmallVector<Offset, 1> offsets = {};
    /// Whether the input's loop may be far shorter than its limit.
    bool mayBeShort = false;
  };

  /// Whether the bounds use nothing but symbols and counters, as those of a
  /// block do.
  bool followsCounters(const Dimension &dimension) {
    // A loop that tests last ends at the greater of two bounds.
    if (areAffine(dimension.lower) && dimension.upperValue &&
        !areAffine(dimension.upper) &&
        areAffine(reader.readBound(dimension.upperValue, BoundSide::Lower)))
      return true;
    bool follows = true;
    for (const Expr &bound :
         llvm::concat<const Expr>(dimension.lower, dimension.upper))
      reader.ignoreWrapping(bound, dimension.counter.getType())
          .forEachVariable([&](const Expr::Term &term) {
            follows &= reader.isAffine(Expr(term)) ||
                       steppedCounters.contains(
                           reader.getParameter(term.number).value);
          });
    return follows;
  }

  poly::Loop chooseRange(const Dimension &dimension, Raised &raised) {
    Location location = raised.loop->getLoc();
    const Expr &step = dimension.step;
    if (step.isConstant() && step.constant() <= 0)
      throw Obstacle{location, "the step of this loop is not positive"};
    if (step.isConstant() && areAffine(dimension.lower) &&
        areAffine(dimension.upper))
      return {dimension.lower, dimension.upper, step.constant()};
    auto [spans, isExact, isCounted] =
        limitLength(dimension, raised.loop, reader, symbols);
    if (spans.empty() || !dimension.lowerValue)
      throw Obstacle{location,
                     "the bounds of this '" +
                         raised.original->getName().getStringRef().str() +
                         "' are not affine, or may wrap, and no limit on its "
                         "trip count is known" +
                         (request.flatten ? "" : "; try flatten")};
    raised.mayBeShort |= !isExact && !(isCounted && followsCounters(dimension));
    if (Operation *op =
            isExact ? nullptr : findConvergent(raised.loop, request.calls))
      throw Obstacle{op->getLoc(),
                     "all threads must reach this operation together, so it "
                     "cannot go under a guard on the bounds of its loop"};
    raised.offsets.push_back(
        {unsigned(raised.loops.size()), !step.isConstant(), !isExact});
    return {{0}, std::move(spans), step.isConstant() ? step.constant() : 1};
  }

  /// Whether the loop of `dimension` has the iteration at `offset`. Its length
  /// is computed before `outermost`, and in a way that cannot wrap.
  Value buildGuard(const Dimension &dimension, Value offset, bool countsSteps,
                   bool isUnsigned, Operation *outermost) {
    Location location = outermost->getLoc();
    OpBuilder::InsertPoint inside = rewriter.saveInsertionPoint();
    rewriter.setInsertionPoint(outermost);
    Value lower = dimension.lowerValue, upper = dimension.upperValue;
    Value length =
        isUnsigned
            ? Value(create<arith::MaxUIOp>(rewriter, location, upper, lower))
            : Value(create<arith::MaxSIOp>(rewriter, location, upper, lower));
    length = create<arith::SubIOp>(rewriter, location, length, lower);
    length = castIndex(rewriter, length, offset.getType(), /*isUnsigned=*/true);
    if (countsSteps)
      length = create<arith::CeilDivUIOp>(
          rewriter, location, length,
          create<arith::MaxUIOp>(
              rewriter, location,
              castIndex(rewriter, dimension.stepValue, offset.getType(), true),
              create<arith::ConstantIndexOp>(rewriter, location, 1)));
    rewriter.restoreInsertionPoint(inside);
    return create<arith::CmpIOp>(rewriter, location, arith::CmpIPredicate::ult,
                                 offset, length);
  }

  /// Computes the input's counters at the insertion point, and returns the
  /// guard of the body if it needs one.
  Value buildCounters(ArrayRef<Dimension> dimensions, const Raised &raised,
                      SmallVectorImpl<Value> &values) {
    bool isUnsigned = comparesUnsigned(raised.loop);
    Location location = raised.loop->getLoc();
    for (auto [dimension, loop] : llvm::zip(dimensions, raised.loops))
      values.push_back(castIndex(rewriter, AffineForOp(loop).getInductionVar(),
                                 dimension.counter.getType(), isUnsigned));
    retire(values);
    if (raised.offsets.empty())
      reader.bindCounter(values.back(), isUnsigned);
    Value all;
    for (auto [k, countsSteps, needsGuard] : raised.offsets) {
      if (needsGuard) {
        Value own = buildGuard(dimensions[k],
                               AffineForOp(raised.loops[k]).getInductionVar(),
                               countsSteps, isUnsigned, raised.loops.front());
        all = all ? create<arith::AndIOp>(rewriter, location, all, own) : own;
      }
      if (countsSteps) {
        values[k] = create<arith::MulIOp>(rewriter, location, values[k],
                                          dimensions[k].stepValue);
        // So a block is no longer than the whole range, whatever its size. From
        // a negative start, the distance may look negative.
        if (!isUnsigned &&
            llvm::any_of(dimensions[k].lower, [&](const Expr &lower) {
              return reader.getRanges().of(lower).least >= 0;
            }))
          reader.limit(values[k], {0, Interval::kNone});
      }
      Value offset = values[k];
      values[k] = create<arith::AddIOp>(rewriter, location,
                                        dimensions[k].lowerValue, offset);
      if (countsSteps)
        for (Value value : {offset, values[k]})
          steppedCounters.insert(value);
      retire(values[k]);
    }
    return all;
  }

  void raiseLoop(Operation *op, Operation *original) {
    size_t depth = counters.size();
    if (isa<AffineForOp>(op))
      result.originals[op] = original;
    if (auto loop = dyn_cast<AffineForOp>(op))
      enter(loop, {readBounds(op, loop.getLowerBoundMap(),
                              loop.getLowerBoundOperands()),
                   readBounds(op, loop.getUpperBoundMap(),
                              loop.getUpperBoundOperands()),
                   loop.getStepAsInt()});
    visitBlock(isa<AffineForOp>(op) ? getLoopBody(op)
                                    : replaceLoop(op, original));
    for (; counters.size() > depth; counters.pop_back())
      reader.leave();
  }

  void enter(AffineForOp loop, poly::Loop range) {
    if (counters.size() == poly::kMaxDepth)
      throw Obstacle{loop.getLoc(), "the nest has more than " +
                                        std::to_string(poly::kMaxDepth) +
                                        " levels of loops"};
    counters.push_back(loop.getInductionVar());
    reader.enter(counters.back(), std::move(range));
  }

  /// Enters the new loops, and returns the block that has the old body.
  Block &replaceLoop(Operation *op, Operation *original) {
    SmallVector<Dimension, 1> dimensions = readDimensions(op);
    Location location = op->getLoc();
    Raised raised{op, original};
    // While a parallel loop is sequential, an `iter_arg` merely holds what the
    // current iteration gives to a reduction.
    rewriter.setInsertionPoint(op);
    raised.carried =
        isParallelLoop(op)
            ? buildStandIns(rewriter, op)
            : llvm::to_vector_of<Value>(cast<scf::ForOp>(op).getInitArgs());
    for (const Dimension &dimension : dimensions) {
      poly::Loop range = chooseRange(dimension, raised);
      auto lower = symbols.bind(range.lower, counters);
      auto upper = symbols.bind(range.upper, counters);
      auto loop = create<AffineForOp>(
          rewriter, location, lower.operands, lower.map, upper.operands,
          upper.map, range.step, raised.carried,
          [](OpBuilder &, Location, Value, ValueRange) {});
      loop.getInductionVar().setLoc(dimension.counter.getLoc());
      if (raised.loops.empty())
        copyAttributes(op, loop);
      else
        create<AffineYieldOp>(rewriter, location, loop.getResults());
      result.originals[loop] = original;
      if (isParallelLoop(op))
        result.parallel.add(loop, original, raised.loops.size());
      raised.loops.push_back(loop);
      raised.carried = llvm::to_vector_of<Value>(loop.getRegionIterArgs());
      enter(loop, std::move(range));
      rewriter.setInsertionPointToStart(loop.getBody());
    }

    SmallVector<Value> arguments;
    Value guard = buildCounters(dimensions, raised, arguments);
    if (guard && isParallelLoop(op) && op->getNumResults() > 0)
      throw Obstacle{location, "the bounds of this parallel loop are not "
                               "affine, and it has a reduction"};
    if (!isParallelLoop(op))
      arguments.append(raised.carried);
    Block *body = raised.loops.back().getBody();
    if (guard) {
      auto branch = create<scf::IfOp>(rewriter, location, op->getResultTypes(),
                                      guard, true, !raised.carried.empty());
      branch->setAttr(kBoundGuard, rewriter.getBoolAttr(raised.mayBeShort));
      create<AffineYieldOp>(rewriter, location, branch.getResults());
      if (!raised.carried.empty()) {
        rewriter.setInsertionPointToEnd(branch.elseBlock());
        create<scf::YieldOp>(rewriter, location, raised.carried);
      }
      body = branch.thenBlock();
    }
    rewriter.mergeBlocks(&getLoopBody(op), body, arguments);
    if (guard)
      replaceTerminator<scf::YieldOp>(*body, body->back().getOperands());
    else
      replaceTerminator<AffineYieldOp>(*body, body->back().getOperands());
    retire(op->getOperands());
    rewriter.replaceOp(op, raised.loops.front());
    return *body;
  }

  RewriterBase &rewriter;
  IndexReader reader;
  SymbolWriter symbols;
  RaisedLoops result;
  Operation *root;
  const NestRequest &request;
  Facts facts;
  /// The levels that are still to be raised, with those that they copy.
  DenseMap<Operation *, Operation *> originals;
  /// Of the loops around the place being raised.
  SmallVector<Value> counters;
  /// The counters of loops whose step is no constant, and their offsets.
  DenseSet<Value> steppedCounters;
  /// Total operations that may have lost their last use.
  llvm::SetVector<Operation *> unused;
};

} // namespace

RaisedLoops polyperfect::raiseLoops(RewriterBase &rewriter, Operation *scope,
                                    const LoopTree &input,
                                    const NestRequest &request) try {
  OpBuilder::InsertionGuard guard(rewriter);
  ParallelLevels::check(input);
  SmallVector<Operation *> levels(
      LoopTree(findChildLoops(scope).front(), request).getLevels());
  makeCountersExplicit(rewriter, scope, levels, request);
  return Raiser(rewriter, scope, levels, input, request).run();
} catch (const poly::Overflow &overflow) {
  throw Obstacle{scope->getLoc(), overflow.what()};
}

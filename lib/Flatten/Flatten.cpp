#include "Flatten/Flatten.h"

#include "Analysis/Claims.h"
#include "Analysis/Threads.h"
#include "Emit/LoopAttributes.h"
#include "Flatten/Segments.h"
#include "Flatten/TripCount.h"
#include "Forms/Forms.h"
#include "Model/SharedRegisters.h"
#include "Raise/CountedLoops.h"
#include "Raise/LowerAffine.h"
#include "polyhedral/Model/Scop.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using arith::CmpIPredicate;
using Assignment = SegmentWriter::Assignment;

namespace {

/// Whether the current trip comes to some point of the input. One of the two
/// holds at most.
struct Reach {
  /// It does, and has not entered an innermost or an empty loop yet.
  Value fresh;
  /// It does, and has. The next loop must wait for the next trip.
  Value spent;
};

/// Writes the state machine of one tree of `scf.for` and `scf.if`.
///
/// Each loop has a flag for "an iteration starts in this trip", and each later
/// sibling one for "the segment before it starts". Exactly one flag is set, and
/// control flows from it through the text as far as it can.
class Flattener {
public:
  Flattener(RewriterBase &rewriter, const LoopTree &tree, TripCount trips,
            const NestRequest &request)
      : rewriter(rewriter), tree(tree), trips(std::move(trips)),
        root(cast<scf::ForOp>(tree.getLevels().front())), body(rewriter, root),
        segments(rewriter, tree, body, request) {}

  Operation *run(bool wantsAffineFor) {
    SmallVector<FlatRegister *> results;
    for (auto [argument, init] :
         llvm::zip(root.getRegionIterArgs(), root.getInitArgs()))
      results.push_back(holders[argument] = &body.addRegister(init));
    FlatRegister &counter = body.addRegister(root.getLowerBound());
    writeLoop(root, counter, body.getBool(false), /*isOnSpine=*/true);

    if (trips.total && wantsAffineFor)
      return body.finishAffineFor(*trips.total, results);
    if (trips.total)
      return body.finishFor(
          body.getConstant(rewriter.getIndexType(), *trips.total), results);
    if (trips.isPolynomial)
      return body.finishFor(buildTotal(tree, body), results);
    return body.finishWhile(counter, getBelow(root), root.getUpperBound(),
                            results);
  }

private:
  static CmpIPredicate getBelow(scf::ForOp loop) {
    return comparesUnsigned(loop) ? CmpIPredicate::ult : CmpIPredicate::slt;
  }

  /// The result of a comparison, and its negation.
  std::pair<Value, Value> compare(CmpIPredicate predicate, Value a, Value b) {
    Value holds = body.build<arith::CmpIOp>({a, b}, predicate);
    return {holds, body.build<arith::CmpIOp>(
                       {a, b}, arith::invertPredicate(predicate))};
  }

  /// Whether another iteration follows the one at `counter`, and its negation.
  std::pair<Value, Value> testForMore(scf::ForOp loop, Value counter,
                                      Value next) {
    Value upper = body.get(loop.getUpperBound());
    Value step = body.get(loop.getStep());
    // With constants, the test does not wait for the adder.
    if (APInt limit, stride; matchPattern(upper, m_ConstantInt(&limit)) &&
                             matchPattern(step, m_ConstantInt(&stride))) {
      bool wraps = false;
      APInt last = comparesUnsigned(loop) ? limit.usub_ov(stride, wraps)
                                          : limit.ssub_ov(stride, wraps);
      if (!wraps)
        return compare(
            getBelow(loop), counter,
            body.getConstant(rewriter.getIntegerAttr(upper.getType(), last)));
    }
    if (!mayWrap(loop))
      return compare(getBelow(loop), next, upper);
    return compare(CmpIPredicate::ugt,
                   body.build<arith::SubIOp>({upper, counter}), step);
  }

  /// Whether the step past the last iteration may leave the counter's type.
  static bool mayWrap(scf::ForOp loop) {
    return !matchPattern(loop.getStep(), m_One()) &&
           (!loop.getStep().getType().isIndex() || comparesUnsigned(loop));
  }

  bool holds(const FlatRegister &holder, Value input) const {
    return body.get(input) == holder.current;
  }

  /// Writes `segment` and the loop after it. Returns whether the loop ends.
  Value writeChild(scf::ForOp loop, ArrayRef<Operation *> segment, Reach reach,
                   bool isOnSpine) {
    Value arrives = reach.fresh;
    if (reach.spent != body.getBool(false)) {
      FlatRegister &waits = body.addRegister(body.getBool(false));
      waits.current = reach.spent;
      arrives = body.either(arrives, waits.incoming);
    }
    SmallVector<Assignment> starts;
    for (auto [argument, init] :
         llvm::zip(loop.getRegionIterArgs(), loop.getInitArgs())) {
      FlatRegister *&holder = holders[argument];
      if (!holder)
        holder = &segments.addRegisterFor(argument,
                                          tree.defines(init) ? Value() : init);
      else if (holds(*holder, init))
        continue;
      starts.emplace_back(holder, init);
    }
    segments.write(segment, arrives, starts);

    // Outside its loop a counter rests at the lower bound, or else at zero.
    Value lower = body.get(loop.getLowerBound());
    FlatRegister &counter = body.addRegister(
        body.isInvariant(lower) ? lower : body.getConstant(lower.getType(), 0));
    if (!body.isInvariant(lower))
      counter.current = body.select(arrives, lower, counter.incoming);
    return writeLoop(loop, counter, arrives,
                     isOnSpine && trips.neverEmpty.contains(loop));
  }

  /// A loop is on the spine if every trip is in one of its iterations. It needs
  /// no test on arrival, and an innermost one needs no flag.
  Value writeLoop(scf::ForOp loop, FlatRegister &counter, Value arrives,
                  bool isOnSpine) {
    Value index = counter.current, yes = body.getBool(true);
    Value begins = arrives, isSkipped = body.getBool(false);
    body.location = loop.getLoc();
    if (!isOnSpine && !trips.neverEmpty.contains(loop)) {
      auto [runs, isEmpty] =
          compare(getBelow(loop), body.get(loop.getLowerBound()),
                  body.get(loop.getUpperBound()));
      begins = body.both(arrives, runs);
      isSkipped = body.both(arrives, isEmpty);
    }
    FlatRegister &flag = body.addRegister(body.getBool(isOnSpine));
    if (isOnSpine)
      begins = tree.isLeaf(loop) ? yes : flag.incoming;
    else
      begins = body.either(begins, flag.incoming);

    body.values.map(loop.getInductionVar(), index);
    segments.addCounter(loop.getInductionVar());
    SmallVector<FlatRegister *> carried;
    for (Value argument : loop.getRegionIterArgs()) {
      carried.push_back(holders.lookup(argument));
      body.values.map(argument, carried.back()->current);
    }
    for (auto [position, holder] : llvm::enumerate(carried))
      for (Value link : findValuesInRegister(loop, position, tree))
        holders[link] = holder;
    Reach end = writeBlock(*loop.getBody(), {begins, body.getBool(false)},
                           carried, isOnSpine);
    for (auto [result, holder] : llvm::zip(loop.getResults(), carried))
      body.values.map(result, holder->current);

    body.location = loop.getLoc();
    Value steps = body.either(end.fresh, end.spent);
    Value next = body.build<arith::AddIOp>({index, body.get(loop.getStep())});
    auto [hasMore, isLast] = testForMore(loop, index, next);
    Value goesOn = body.both(steps, hasMore);
    Value ends = body.either(body.both(steps, isLast), isSkipped);
    flag.current = isOnSpine ? steps : goesOn;
    if (loop == root)
      counter.current = body.select(
          steps,
          mayWrap(loop) ? body.select(hasMore, next, loop.getUpperBound())
                        : next,
          index);
    else if (tree.isLeaf(loop))
      counter.current = body.select(goesOn, next, counter.initial);
    else
      counter.current =
          body.select(ends, counter.initial, body.select(steps, next, index));
    return ends;
  }

  Reach writeBranches(scf::IfOp branch, Reach reach) {
    auto results = llvm::map_to_vector(branch.getResults(), [&](Value result) {
      return &segments.addRegisterFor(result);
    });
    Value no = body.getBool(false);
    Reach after{no, no};
    for (Region &region : branch->getRegions()) {
      body.location = branch.getLoc();
      Value test = body.get(branch.getCondition());
      if (region.getRegionNumber() == 1)
        test = body.build<arith::XOrIOp>({test, body.getBool(true)});
      Reach side{body.both(reach.fresh, test), body.both(reach.spent, test)};
      if (!region.empty())
        side = writeBlock(region.front(), side, results, /*isOnSpine=*/false);
      after = {body.either(after.fresh, side.fresh),
               body.either(after.spent, side.spent)};
    }
    for (auto [result, holder] : llvm::zip(branch.getResults(), results))
      body.values.map(result, holder->current);
    return after;
  }

  /// `targets` take the values that `block` yields.
  Reach writeBlock(Block &block, Reach reach, ArrayRef<FlatRegister *> targets,
                   bool isOnSpine) {
    isOnSpine &= llvm::count_if(block, [&](Operation &op) {
                   return tree.isMember(&op);
                 }) == 1;
    SmallVector<Operation *> segment;
    for (Operation &op : block.without_terminator()) {
      if (!tree.isMember(&op)) {
        segment.push_back(&op);
        continue;
      }
      if (auto loop = dyn_cast<scf::ForOp>(op)) {
        reach = {body.getBool(false),
                 writeChild(loop, segment, reach, isOnSpine)};
      } else {
        segments.write(segment, body.either(reach.fresh, reach.spent), {});
        reach = writeBranches(cast<scf::IfOp>(op), reach);
      }
      segment.clear();
    }
    SmallVector<Assignment> yields;
    for (auto [target, source] :
         llvm::zip(targets, block.getTerminator()->getOperands()))
      if (!holds(*target, source))
        yields.emplace_back(target, source);
    segments.write(segment, body.either(reach.fresh, reach.spent), yields);
    return reach;
  }

  RewriterBase &rewriter;
  const LoopTree &tree;
  TripCount trips;
  scf::ForOp root;
  FlatBody body;
  SegmentWriter segments;
  /// The register of each `iter_arg`.
  DenseMap<Value, FlatRegister *> holders;
};

} // namespace

static void checkFlattening(const LoopTree &tree, const Calls *calls) {
  Operation *root = tree.getLevels().front();
  if (Operation *op = findConvergent(root, calls))
    throw Obstacle{op->getLoc(),
                   "all threads must reach this '" +
                       op->getName().getStringRef().str() +
                       "' together, so it cannot go under the guards of a "
                       "flat loop"};
  if (tree.getLevels().size() > poly::kMaxLoops)
    throw Obstacle{root->getLoc(), "the nest has more than " +
                                       std::to_string(poly::kMaxLoops) +
                                       " loops"};
  for (Operation *level : tree.getLevels()) {
    unsigned depth = 1;
    for (Operation *op = level; op != root && depth <= poly::kMaxDepth;
         op = op->getParentOp())
      depth += isLoop(op->getParentOp());
    if (depth > poly::kMaxDepth)
      throw Obstacle{level->getLoc(), "the nest has more than " +
                                          std::to_string(poly::kMaxDepth) +
                                          " levels of loops"};
  }
}

static void inheritFromLevels(Operation *flat, ArrayRef<Operation *> levels) {
  for (NamedAttribute attribute : mergeAttributes(levels))
    if (!flat->hasAttr(attribute.getName()) &&
        getClaim(attribute) == Claim::None)
      flat->setDiscardableAttr(attribute.getName(), attribute.getValue());
  flat->setLoc(FusedLoc::get(
      flat->getContext(),
      llvm::map_to_vector(levels, [](Operation *op) { return op->getLoc(); })));
}

void polyperfect::flattenLoops(RewriterBase &rewriter, Operation *scope,
                               const NestRequest &request) {
  OpBuilder::InsertionGuard guard(rewriter);
  for (Operation *root : findChildLoops(scope)) {
    SmallVector<Operation *> levels(
        LoopTree(root, /*isBand=*/false, request).getLevels());
    if (llvm::any_of(levels, llvm::IsaPred<scf::WhileOp>))
      makeCountersExplicit(rewriter, scope, levels, request);
  }
  SmallVector<bool> wasAffine;
  // Of all trees that have several levels, in the order of the text.
  SmallVector<Operation *> members;
  for (Operation *root : findChildLoops(scope)) {
    LoopTree tree(root, /*isBand=*/false, request);
    wasAffine.push_back(isa<affine::AffineForOp>(root));
    checkFlattening(tree, request.calls);
    // The input's own branches are converted while they are still affine.
    for (affine::AffineForOp loop : tree.getLoops())
      if (tree.isLeaf(loop))
        applyGuardOp(rewriter, loop, request);
    if (tree.getLevels().size() == 1)
      continue;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (tree.isMember(op))
        members.push_back(op);
    });
  }
  // A carried counter is no affine dimension, so the trees go to scf first.
  lowerAffineOps(rewriter, scope, members);
  ArrayRef<Operation *> rest = members;
  for (auto [root, isAffine] : llvm::zip(findChildLoops(scope), wasAffine)) {
    SmallVector<Operation *> levels;
    for (; !rest.empty() && root->isAncestor(rest.front());
         rest = rest.drop_front())
      if (isLoop(rest.front()))
        levels.push_back(rest.front());
    if (levels.empty())
      continue;
    LoopTree tree = LoopTree::ofLevels(levels);
    Operation *flat =
        Flattener(rewriter, tree, countTrips(tree, scope), request)
            .run(isAffine && affine::getAffineScope(root));
    inheritFromLevels(flat, levels);
    rewriter.replaceOp(root,
                       flat->getResults().take_front(root->getNumResults()));
  }
  // What was a symbol may now be carried.
  lowerAffineOps(rewriter, scope);
}

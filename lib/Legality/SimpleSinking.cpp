#include "Legality/SimpleSinking.h"

#include "Analysis/Effects.h"
#include "Build/Scratch.h"
#include "Compatibility.h"
#include "Legality/Recurrences.h"
#include "Model/Imperfections.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using namespace polyperfect::legality;

/// Why no band leads from `loop` to `children`, the loops in it.
static std::string explainEnd(Operation *loop, ArrayRef<Operation *> children) {
  auto name = [](Operation *op) {
    return "'" + op->getName().getStringRef().str() + "'";
  };
  if (children.size() > 1)
    return "it is not defined for a loop with several child loops";
  if (children.front()->getParentOp() != loop)
    return "it is not defined for a child loop under " +
           name(children.front()->getParentOp());
  return "it is defined for 'affine.for' alone, and this nest has " +
         name(isa<AffineForOp>(loop) ? children.front() : loop);
}

static void addBands(Operation *loop, SmallVectorImpl<LoopChain> &bands,
                     SmallVectorImpl<Obstacle> &forks) {
  NestRequest request;
  request.loops = LoopKinds::Affine;
  Operation *last = loop;
  SmallVector<Operation *> inner = findChildLoops(loop);
  if (isa<AffineForOp>(loop)) {
    LoopTree tree(loop, /*isBand=*/true, request);
    if (tree.getLoops().size() > 1)
      bands.emplace_back(tree.getLoops());
    last = tree.getLevels().back();
    inner.assign(tree.getInnerLoops().begin(), tree.getInnerLoops().end());
  }
  request.loops = LoopKinds::All;
  SmallVector<Operation *> children = findChildLoops(last);
  llvm::erase_if(children,
                 [&](Operation *child) { return isExempt(child, request); });
  if (!children.empty() && !hasFinalShape(last, request))
    forks.push_back({last->getLoc(), explainEnd(last, children)});
  for (Operation *child : inner)
    addBands(child, bands, forks);
}

SmallVector<LoopChain> legality::findBands(Operation *op,
                                           SmallVectorImpl<Obstacle> &forks) {
  SmallVector<LoopChain> bands;
  for (Operation *loop : findChildLoops(op))
    addBands(loop, bands, forks);
  return bands;
}

static void addStatements(const LoopChain &band, unsigned level,
                          SmallVectorImpl<Statement> &statements) {
  bool isLast = level + 1 == band.size();
  Position position = isLast ? Position::Body : Position::Prologue;
  for (Operation &op :
       AffineForOp(band[level]).getBody()->without_terminator()) {
    if (!isLast && &op == band[level + 1]) {
      addStatements(band, level + 1, statements);
      position = Position::Epilogue;
      continue;
    }
    bool writes = llvm::any_of(collectEffects(&op),
                               [](Effect effect) { return effect.writes; });
    statements.push_back({&op, level, position, writes});
  }
}

SmallVector<Statement> legality::findStatements(const LoopChain &band) {
  SmallVector<Statement> statements;
  addStatements(band, 0, statements);
  return statements;
}

std::optional<SmallVector<Value>> legality::demoteIterArgs(LoopChain &band) {
  for (AffineForOp loop : band)
    if (!llvm::all_of(loop.getResultTypes(), MemRefType::isValidElementType))
      return std::nullopt;
  IRRewriter rewriter(band.front().getContext());
  SmallVector<Value> deadAfterwards;
  SmallVector<Operation *> loads;
  for (const Recurrence &recurrence : findRecurrences(band)) {
    AffineForOp top = band[recurrence.top];
    AffineForOp bottom = band[recurrence.getBottom()];
    Value argument = recurrence.getArgument(band);
    rewriter.setInsertionPoint(band.front());
    ScratchCell cell{
        create<memref::AllocaOp>(rewriter, top.getLoc(),
                                 MemRefType::get({}, argument.getType())),
        rewriter.getEmptyAffineMap()};
    if (recurrence.top > 0 || recurrence.getResult(band).use_empty())
      deadAfterwards.push_back(cell.buffer);
    auto replaceByLoad = [&](Value value, AffineForOp loop) {
      loads.push_back(cell.load(rewriter, loop.getLoc()).getDefiningOp());
      rewriter.replaceAllUsesWith(value, loads.back()->getResult(0));
    };

    rewriter.setInsertionPoint(top);
    cell.store(rewriter, top.getLoc(), recurrence.getInit(band));
    Operation *yield = bottom.getBody()->getTerminator();
    rewriter.setInsertionPoint(yield);
    if (recurrence.getNext(band) != argument)
      cell.store(rewriter, yield->getLoc(), recurrence.getNext(band));
    rewriter.setInsertionPointToStart(bottom.getBody());
    replaceByLoad(argument, bottom);
    for (auto [loop, position] : llvm::zip(
             llvm::drop_begin(band, recurrence.top), recurrence.positions)) {
      rewriter.setInsertionPointAfter(loop);
      replaceByLoad(loop.getResult(position), loop);
    }
  }
  for (AffineForOp &loop : llvm::reverse(band)) {
    loop.getBody()->getTerminator()->setOperands({});
    loop = keepIterArgs(rewriter, loop, {});
  }
  for (Operation *load : loads)
    if (load->use_empty())
      load->erase();
  return deadAfterwards;
}

/// Copies what `value` needs from inside `root` to the insertion point.
static LogicalResult recompute(OpBuilder &builder, Value value,
                               AffineForOp root, IRMapping &copies) {
  Operation *op = value.getDefiningOp();
  if (!op || !root->isAncestor(op) || copies.contains(value))
    return success();
  if (!isSafeToSpeculate(op) && !getComputedMap(op))
    return failure();
  for (Value operand : op->getOperands())
    if (failed(recompute(builder, operand, root, copies)))
      return failure();
  builder.clone(*op, copies);
  return success();
}

/// Builds `iv == lb` or `iv == ub - step`.
static Value buildEndTest(OpBuilder &builder, AffineForOp loop,
                          Position position) {
  Location location = loop.getLoc();
  Value end;
  if (position == Position::Prologue) {
    end = create<AffineMaxOp>(builder, location, loop.getLowerBoundMap(),
                              loop.getLowerBoundOperands());
  } else {
    end = create<AffineMinOp>(builder, location, loop.getUpperBoundMap(),
                              loop.getUpperBoundOperands());
    end = create<arith::SubIOp>(
        builder, location, end,
        create<arith::ConstantIndexOp>(builder, location, loop.getStepAsInt()));
  }
  return create<arith::CmpIOp>(builder, location, arith::CmpIPredicate::eq,
                               loop.getInductionVar(), end);
}

LogicalResult legality::sinkSimply(const LoopChain &band) {
  SmallVector<Statement> statements = findStatements(band);
  for (AffineForOp loop : llvm::drop_begin(band)) {
    OpBuilder builder(loop);
    IRMapping copies;
    for (OpOperand &operand : loop->getOpOperands()) {
      if (failed(recompute(builder, operand.get(), band.front(), copies)))
        return failure();
      operand.set(copies.lookupOrDefault(operand.get()));
    }
  }

  Operation *end = AffineForOp(band.back()).getBody()->getTerminator();
  for (const Statement &statement : statements) {
    OpBuilder builder(end);
    Operation *place = end;
    if (statement.getsGuard()) {
      for (AffineForOp loop : llvm::drop_begin(band, statement.level + 1)) {
        Value isAtEnd = buildEndTest(builder, loop, statement.position);
        place = create<scf::IfOp>(builder, loop.getLoc(), isAtEnd).thenYield();
        builder.setInsertionPoint(place);
      }
    }
    statement.op->moveBefore(place);
  }
  return success();
}

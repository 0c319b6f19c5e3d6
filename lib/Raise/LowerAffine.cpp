#include "Raise/LowerAffine.h"

#include "Analysis/Effects.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

/// The regions whose top-level values are symbols at some operation.
struct SymbolScopes {
  /// What is defined right in a draft will stand where the draft does.
  SymbolScopes(Operation *op, Operation *draft)
      : own(getAffineScope(op)),
        drafted(own == draft->getParentRegion() ? &draft->getRegion(0) : own) {}

  bool isDim(Value value) const {
    return isValidDim(value, drafted) || isValidDim(value, own);
  }
  bool areValid(unsigned numDims, ValueRange operands) const {
    return llvm::all_of(operands.take_front(numDims),
                        [&](Value dim) { return isDim(dim); }) &&
           llvm::all_of(operands.drop_front(numDims), [&](Value symbol) {
             return isValidSymbol(symbol, drafted) ||
                    isValidSymbol(symbol, own);
           });
  }

  Region *own, *drafted;
};

} // namespace

static bool hasValidOperands(Operation *op, Operation *draft) {
  SymbolScopes scopes(op, draft);
  auto fits = [&](AffineMap map, ValueRange operands) {
    return scopes.areValid(map.getNumDims(), operands);
  };
  if (!scopes.own)
    return false;
  if (AffineMap map = getComputedMap(op))
    return fits(map, op->getOperands());
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](AffineForOp loop) {
        return fits(loop.getLowerBoundMap(), loop.getLowerBoundOperands()) &&
               fits(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
      })
      .Case([&](AffineParallelOp loop) {
        return fits(loop.getLowerBoundsMap(), loop.getLowerBoundsOperands()) &&
               fits(loop.getUpperBoundsMap(), loop.getUpperBoundsOperands());
      })
      .Case([&](AffineIfOp branch) {
        return scopes.areValid(branch.getIntegerSet().getNumDims(),
                               branch->getOperands());
      })
      .Case<AffineReadOpInterface, AffineWriteOpInterface, AffinePrefetchOp>(
          [&](auto access) {
            return fits(access.getAffineMap(), access.getMapOperands());
          })
      .Default([&](Operation *transfer) {
        return llvm::all_of(transfer->getOperands(), [&](Value operand) {
          return !operand.getType().isIndex() || scopes.isDim(operand);
        });
      });
}

namespace {

class AffineLowering {
public:
  AffineLowering(RewriterBase &outer, Operation *scope,
                 MutableArrayRef<Operation *> forced)
      : rewriter(outer.getContext()), scope(scope) {
    rewriter.setListener(outer.getListener());
    for (Operation *&entry : forced)
      entries[entry] = &entry;
  }

  /// From the outside in, since a loop that is lowered spoils its counter.
  void lowerIn(Operation *parent) {
    for (Region &region : parent->getRegions())
      for (Block &block : region)
        for (Operation &op : llvm::make_early_inc_range(block)) {
          Operation *current = needsLowering(&op) ? lower(&op) : &op;
          if (!current)
            throw Obstacle{op.getLoc(),
                           "this '" + op.getName().getStringRef().str() +
                               "' cannot be lowered, and its operands would "
                               "be no affine dimensions or symbols"};
          if (Operation **entry = entries.lookup(&op)) {
            *entry = current;
            entries.erase(&op);
          }
          lowerIn(current);
        }
  }

private:
  bool needsLowering(Operation *op) const {
    if (!isa_and_present<AffineDialect>(op->getDialect()))
      return false;
    if (isa<AffineYieldOp>(op))
      return !isa<AffineDialect>(op->getParentOp()->getDialect());
    // The operations with a basis take any index.
    return !op->getName().getStringRef().ends_with("linearize_index") &&
           (entries.contains(op) || !hasValidOperands(op, scope));
  }

  /// Returns the last operation in the place of `op`, or its parent's
  /// terminator if there is none; null on failure.
  Operation *lower(Operation *op) {
    MLIRContext *context = op->getContext();
    if (isa<AffineVectorLoadOp, AffineVectorStoreOp>(op) &&
        !context->getLoadedDialect("vector"))
      return nullptr;
    if (!applicator) {
      RewritePatternSet set(context);
      populateAffineToStdConversionPatterns(set);
      populateAffineToVectorConversionPatterns(set);
      applicator.emplace(patterns = std::move(set));
      applicator->applyDefaultCostModel();
    }
    NamedAttrList attributes(op->getDiscardableAttrDictionary());
    for (StringRef own : {"condition", "map", "dst_map", "src_map", "tag_map"})
      attributes.erase(own);
    bool leavesAnOperation = !getComputedMap(op);
    Block *block = op->getBlock();
    Operation *next = op->getNextNode();
    rewriter.setInsertionPoint(op);
    if (failed(applicator->matchAndRewrite(op, rewriter)))
      return nullptr;
    if (!leavesAnOperation || !next)
      return block->getTerminator();
    for (NamedAttribute attribute : attributes)
      next->getPrevNode()->setAttr(attribute.getName(), attribute.getValue());
    return next->getPrevNode();
  }

  PatternRewriter rewriter;
  Operation *scope;
  /// For each forced operation that is still to come, its place in the list.
  DenseMap<Operation *, Operation **> entries;
  FrozenRewritePatternSet patterns;
  std::optional<PatternApplicator> applicator;
};

} // namespace

void polyperfect::lowerAffineOps(RewriterBase &rewriter, Operation *scope,
                                 MutableArrayRef<Operation *> forced) {
  AffineLowering(rewriter, scope, forced).lowerIn(scope);
}

void polyperfect::findNonAffineParameters(NestModel &model, Operation *scope) {
  SymbolScopes scopes(scope, scope);
  if (scopes.own != scopes.drafted)
    return;
  std::vector<unsigned> &found = model.scop.nonAffineParameters;
  // One without a value is a product of those before it.
  for (auto [k, symbol] : llvm::enumerate(model.symbols))
    if (symbol.value ? !scopes.own || !scopes.areValid(0, symbol.value)
                     : !found.empty())
      found.push_back(k);
}

static unsigned countCounters(Operation *loop) {
  return isParallelLoop(loop) ? getLoopBody(loop).getNumArguments() : 1;
}

/// Lowering computes the bounds of a loop right before it. This moves them in
/// front of the `depth` counters from `root` in.
static void hoistBounds(RewriterBase &rewriter, Operation *root,
                        unsigned depth) {
  for (Operation *loop = root; (depth -= countCounters(loop)) > 0;) {
    Block &body = getLoopBody(loop);
    while (!isLoop(loop = &body.front())) {
      if (!isSafeToHoist(loop, root) ||
          llvm::any_of(loop->getOperands(), [&](Value operand) {
            return root->isAncestor(operand.getParentRegion()->getParentOp());
          }))
        throw Obstacle{root->getLoc(), "its bounds would have to be computed "
                                       "between its loops"};
      rewriter.moveOpBefore(loop, root);
    }
  }
}

void polyperfect::lowerPerfectNests(RewriterBase &rewriter, Operation *scope,
                                    const NestRequest &request) {
  SmallVector<unsigned> depths;
  for (Operation *root : findChildLoops(scope)) {
    unsigned &depth = depths.emplace_back();
    LoopTree band(root, /*isBand=*/true, request);
    for (Operation *loop : band.getLevels()) {
      depth += countCounters(loop);
      if (!llvm::hasNItems(getLoopBody(loop), 2))
        break;
    }
  }
  lowerAffineOps(rewriter, scope);
  for (auto [root, depth] : llvm::zip(findChildLoops(scope), depths))
    hoistBounds(rewriter, root, depth);
}

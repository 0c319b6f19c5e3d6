#include "Targets/Cgra/HostAccesses.h"

#include "Analysis/Claims.h"
#include "Analysis/Speculation.h"
#include "Compatibility.h"
#include "Forms/Comparisons.h"
#include "Targets/Cgra/Contract.h"
#include "Targets/Cgra/Forwarding.h"
#include "Targets/Cgra/MemoryHazards.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

/// The accesses of one loop that can leave it.
class HostAccesses {
public:
  HostAccesses(AffineForOp loop, BandModel &model) : loop(loop), model(model) {
    for (const BandAccess &access : model.getAccesses())
      if (!access.writes && isPlain(access))
        addLoad(access);
    linkChains();
    for (Register &held : registers)
      held.storesLast = canStoreLast(held);
  }

  bool isEmpty() const { return invariants.empty() && registers.empty(); }

  AffineForOp move(RewriterBase &rewriter) {
    rewriter.setInsertionPoint(loop);
    Value first = rewriter.createOrFold<AffineApplyOp>(
        loop.getLoc(), loop.getLowerBoundMap(), loop.getLowerBoundOperands());
    skipIfEmpty(rewriter, first);
    for (Operation *load : invariants)
      rewriter.replaceOp(load, copyBeforeLoop(rewriter, load, first));
    if (!registers.empty())
      carry(rewriter, first);
    return loop;
  }

private:
  struct Register {
    Forwarding forwarding;
    /// All of them have one address.
    SmallVector<Operation *, 1> loads;
    /// The register that has its value one iteration sooner, unless the store
    /// does.
    std::optional<size_t> source = std::nullopt;
    bool storesLast = false;
  };

  bool isInvariant(Operation *op) {
    return llvm::all_of(asElementAccess(op)->operands, [&](Value operand) {
      return loop.isDefinedOutsideOfLoop(operand);
    });
  }

  /// Whether it runs in each iteration, with an address that the host can form.
  bool isPlain(const BandAccess &access) {
    return access.op->getParentOp() == loop &&
           loop.isDefinedOutsideOfLoop(access.memref) &&
           isPlainData(getElementTypeOrSelf(access.memref)) &&
           llvm::all_of(asElementAccess(access.op)->operands,
                        [&](Value operand) {
                          return operand == loop.getInductionVar() ||
                                 loop.isDefinedOutsideOfLoop(operand);
                        });
  }

  /// One of the two names the same cell in every iteration, so they never meet
  /// if they do not within an iteration.
  bool areApart(const BandAccess &a, const BandAccess &b) {
    return model.compare(a, b) == Overlap::Never;
  }

  void addLoad(const BandAccess &load) {
    if (isInvariant(load.op) &&
        llvm::all_of(model.getAccesses(), [&](const BandAccess &other) {
          return !other.writes || areApart(other, load);
        }))
      return invariants.push_back(load.op);
    std::optional<Forwarding> found = findForwarding(model, load);
    if (!found || found->store->getParentOp() != loop)
      return;
    for (Register &held : registers)
      if (held.forwarding.store == found->store &&
          haveSameAddress(held.loads.front(), load.op))
        return held.loads.push_back(load.op);
    registers.push_back({std::move(*found), {load.op}});
  }

  /// Each first value must be one that the first iteration loads. So a chain
  /// ends at the first distance that has no load.
  void linkChains() {
    SmallVector<Register, 1> found = std::exchange(registers, {});
    for (unsigned distance = 1; distance <= poly::kMaxForwardedDistance;
         ++distance)
      for (Register &held : found) {
        if (held.forwarding.distance != distance)
          continue;
        for (auto [position, other] : llvm::enumerate(registers))
          if (other.forwarding.kind == Forwarding::Kind::Shifts &&
              other.forwarding.store == held.forwarding.store &&
              other.forwarding.distance + 1 == distance)
            held.source = position;
        if (held.source || distance == 1)
          registers.push_back(held);
      }
  }

  bool canStoreLast(const Register &held) {
    const BandAccess &store =
        *model.getAccessesOf(held.forwarding.store).front();
    return held.forwarding.kind == Forwarding::Kind::Holds &&
           isInvariant(store.op) &&
           llvm::all_of(model.getAccesses(), [&](const BandAccess &other) {
             return &other == &store ||
                    llvm::is_contained(held.loads, other.op) ||
                    areApart(store, other);
           });
  }

  /// Puts the loop in a branch, unless it is sure to run.
  void skipIfEmpty(RewriterBase &rewriter, Value first) {
    if (loop.hasConstantBounds() &&
        loop.getConstantLowerBound() < loop.getConstantUpperBound())
      return;
    Location location = loop.getLoc();
    Value end = rewriter.createOrFold<AffineMinOp>(
        location, loop.getUpperBoundMap(), loop.getUpperBoundOperands());
    Value runs = create<arith::CmpIOp>(rewriter, location,
                                       arith::CmpIPredicate::slt, first, end);
    bool yields = loop.getNumResults() > 0;
    auto branch = create<scf::IfOp>(rewriter, location, loop.getResultTypes(),
                                    runs, yields);
    if (yields) {
      rewriter.replaceAllUsesWith(loop.getResults(), branch.getResults());
      rewriter.setInsertionPointToEnd(branch.thenBlock());
      create<scf::YieldOp>(rewriter, location, loop.getResults());
      rewriter.setInsertionPointToEnd(branch.elseBlock());
      create<scf::YieldOp>(rewriter, location, loop.getInits());
    }
    rewriter.moveOpBefore(loop, branch.thenYield());
  }

  /// What `load` gives in the iteration `first`.
  Value copyBeforeLoop(RewriterBase &rewriter, Operation *load, Value first) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), first);
    rewriter.setInsertionPoint(loop);
    return rewriter.clone(*load, mapping)->getResult(0);
  }

  /// The value of `held` after the current iteration.
  static Value buildNext(OpBuilder &builder, const Register &held,
                         Value current) {
    Operation *store = held.forwarding.store;
    Value stored = store->getOperand(0);
    if (held.forwarding.kind != Forwarding::Kind::Watches)
      return stored;
    Value meet =
        buildSubscriptsEqual(builder, store->getLoc(), *asElementAccess(store),
                             *asElementAccess(held.loads.front()));
    return create<arith::SelectOp>(builder, store->getLoc(), meet, stored,
                                   current);
  }

  void carry(RewriterBase &rewriter, Value first) {
    auto inits = llvm::map_to_vector(registers, [&](const Register &held) {
      return copyBeforeLoop(rewriter, held.loads.front(), first);
    });
    DictionaryAttr attributes = loop->getDiscardableAttrDictionary();
    loop = cast<AffineForOp>(*loop.replaceWithAdditionalYields(
        rewriter, inits, /*replaceInitOperandUsesInLoop=*/false,
        [&](OpBuilder &builder, Location, ArrayRef<BlockArgument> current) {
          SmallVector<Value> next;
          for (auto [held, value] : llvm::zip_equal(registers, current))
            next.push_back(held.source ? Value(current[*held.source])
                                       : buildNext(builder, held, value));
          return next;
        }));
    loop->setDiscardableAttrs(attributes);
    dropClaims(loop, Claim::Independence);
    for (auto [held, current, last] : llvm::zip_equal(
             registers, loop.getRegionIterArgs().take_back(registers.size()),
             loop.getResults().take_back(registers.size()))) {
      for (Operation *load : held.loads)
        rewriter.replaceOp(load, current);
      if (!held.storesLast)
        continue;
      Operation *store = held.forwarding.store;
      rewriter.moveOpAfter(store, loop);
      rewriter.modifyOpInPlace(
          store, [&, value = last] { store->setOperand(0, value); });
    }
  }

  AffineForOp loop;
  BandModel &model;
  SmallVector<Operation *> invariants;
  SmallVector<Register, 1> registers;
};

} // namespace

AffineForOp polyperfect::moveAccessesToHost(RewriterBase &rewriter,
                                            AffineForOp loop,
                                            const NestRequest &request) {
  if (!isOnePipeline(loop) || mayNotReturn(loop) || hasTooManyAccesses(loop) ||
      loop.getLowerBoundMap().getNumResults() != 1)
    return nullptr;
  BandModel model(loop, request);
  if (!model.getModel() ||
      !llvm::all_of(model.getAccesses(), std::mem_fn(&BandAccess::isElement)))
    return nullptr;
  HostAccesses accesses(loop, model);
  model.rethrowError();
  OpBuilder::InsertionGuard guard(rewriter);
  return accesses.isEmpty() ? nullptr : accesses.move(rewriter);
}

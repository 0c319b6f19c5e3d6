#include "Targets/Cgra/Contract.h"

#include "Analysis/Threads.h"
#include "Build/Branches.h"
#include "Forms/BandModel.h"
#include "Targets/Cgra/MemRefs.h"
#include "Targets/Cgra/MemoryHazards.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Cgra/Substitutes.h"
#include "polyhedral/Cost/Machine.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

bool polyperfect::isOnePipeline(ArrayRef<AffineForOp> band) {
  AffineForOp last = band.back();
  auto visit = [](Operation *op) {
    return isConvergent(op) || mayUseStream(op) ||
                   (op->getNumRegions() > 0 && !isBranch(op))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !last.getBody()->walk(visit).wasInterrupted();
}

namespace {

class ContractCheck {
public:
  explicit ContractCheck(ModelledBand &modelled)
      : band(modelled.loops), root(band.front()), request(modelled.request),
        model(modelled.getModel()) {}

  bool run(ArrayRef<UnorderedPair> unordered) {
    if (!isa<FunctionOpInterface>(root->getParentOp()))
      breach(root, 1) << "the nest stands inside '"
                      << root->getParentOp()->getName()
                      << "', not in the function body";
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto loop = dyn_cast<AffineForOp>(op))
        checkLoop(loop);
      else
        checkOperation(op);
    });
    SmallPtrSet<Operation *, 4> reloaded;
    for (auto [store, load] : model.findReloads()) {
      if (!reloaded.insert(load).second)
        continue;
      InFlightDiagnostic warning = breach(load, 7);
      warning << "this load may read a cell that the same iteration has "
                 "stored";
      warning.attachNote(store->getLoc()) << "stored here";
    }
    if (isOnePipeline(band)) {
      checkPointers();
      checkMemoryOrder(unordered);
      checkPredicates();
    }
    checkLowerings();
    return holds;
  }

private:
  InFlightDiagnostic report(Location location, int point, bool isBinding) {
    holds &= !isBinding;
    return (request.strict && isBinding ? emitError(location)
                                        : emitWarning(location))
           << "CGRA contract, point " << point << ": ";
  }
  InFlightDiagnostic breach(Operation *op, int point) {
    return report(op->getLoc(), point, /*isBinding=*/true);
  }

  /// The back end lowers accesses through LLVM's pointers, but no remedy knows
  /// their cells.
  void checkPointers() {
    SmallPtrSet<Operation *, 4> named;
    for (const BandAccess &access : model.getAccesses()) {
      auto conflicts = [&](const BandAccess &other) {
        return (access.writes || other.writes) && model.mayAlias(access, other);
      };
      if (!access.isElement && hasCgraLowering(access.op) &&
          llvm::any_of(model.getAccesses(), conflicts) &&
          named.insert(access.op).second)
        report(access.op->getLoc(), 8, request.removesHazards())
            << "the order of '" << access.op->getName()
            << "' cannot be kept, since it takes no memref";
    }
  }

  void checkMemoryOrder(ArrayRef<UnorderedPair> unordered) {
    bool isBinding = request.removesHazards();
    for (const UnorderedPair &pair : unordered) {
      InFlightDiagnostic warning =
          report(pair.store, 8, isBinding && !pair.mayAgree);
      warning << "this store may overtake an access to its cell in the same "
                 "iteration";
      if (pair.mayAgree)
        warning << "; that is harmless if their selects give both the same "
                   "value there";
      warning.attachNote(pair.first) << "the earlier access";
    }
    HazardAnalysis analysis;
    if (hasTooManyAccesses(band.back()))
      analysis.doubt = "the body has more than " +
                       std::to_string(kMaxComparedAccesses) + " accesses";
    else
      analysis =
          findHazards(model, lowerBody(band.back(), request.machine), request);
    if (analysis.doubt) {
      report(root.getLoc(), 8, isBinding)
          << "the dependences through memory cannot be measured: "
          << *analysis.doubt;
      return;
    }
    std::map<unsigned, poly::MemoryRecurrence> nearestBySink;
    for (const poly::MemoryRecurrence &hazard : analysis.hazards) {
      auto &known =
          nearestBySink.try_emplace(hazard.sink, hazard).first->second;
      if (hazard.distance < known.distance)
        known = hazard;
    }
    SmallVector<Operation *> accesses = listAccesses(band.back());
    auto describe = [](Operation *op) {
      return op->getNumResults() > 0 ? "load" : "store";
    };
    for (const auto &hazard : llvm::make_second_range(nearestBySink)) {
      Operation *source = accesses[hazard.source],
                *sink = accesses[hazard.sink];
      InFlightDiagnostic warning = report(sink->getLoc(), 8, isBinding);
      warning << "this " << describe(sink) << " may follow a "
              << describe(source) << " of its cell at a distance of "
              << hazard.distance << ", but the pipeline needs " << hazard.cycles
              << " iterations";
      warning.attachNote(source->getLoc())
          << "the earlier " << describe(source);
    }
  }

  void checkPredicates() {
    for (scf::IfOp branch : findStaleConditions(band.back()))
      breach(branch, 9) << "the condition is computed before an earlier branch";
    for (Operation *branch : findNestedMerges(band.back()))
      breach(branch, 9) << "control merges twice in a row after this branch";
    unsigned branches = countBranches(band.back());
    if (branches > poly::Machine::kMaxMappedBranches)
      report(root.getLoc(), 9, /*isBinding=*/false)
          << "the body has " << branches << " branches; with more than "
          << poly::Machine::kMaxMappedBranches
          << " the mapper often finds no schedule";
    if (usesInit(band.back()))
      breach(band.back(), 3) << "the body uses an initial value of iter_args";
    if (!usesCounter(band))
      breach(root, 11) << "the body uses no counter";
    for (Operation *op : findLooseShortcuts(band.back()))
      breach(op, 11) << "'" << op->getName()
                     << "' is used after a branch, but depends on no counter "
                        "since the branch before";
    for (OpOperand *use : findUnpredicatedUses(band.back()))
      breach(use->getOwner(), 11)
          << "'" << use->getOwner()->getName()
          << "' has an operand that depends on no counter";
  }

  /// The input's own operations are at fault, and no form of the nest can do
  /// without them. So these stay warnings: the user may have a lowering.
  void checkLowerings() {
    DenseSet<OperationName> named;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (hasCgraLowering(op) || asElementAccess(op))
        return WalkResult::advance();
      if (!isXorOrExtremum(op) && !breaksPoint5(op) &&
          named.insert(op->getName()).second)
        report(op->getLoc(), 10, /*isBinding=*/false)
            << "the back end has no lowering for '" << op->getName() << "'";
      return WalkResult::skip();
    });
  }

  static bool breaksPoint5(Operation *op) {
    return !asElementAccess(op) && touchesMemRef(op) &&
           !op->hasTrait<OpTrait::IsTerminator>() &&
           (mayUseStream(op) ||
            !isa<AffineReadOpInterface, AffineWriteOpInterface>(op));
  }

  void checkLoop(AffineForOp loop) {
    if (!llvm::is_contained(band, loop)) {
      breach(loop, 1) << "this loop is not perfectly nested";
      return;
    }
    if (loop.getLowerBoundMap().getNumResults() > 1 ||
        loop.getUpperBoundMap().getNumResults() > 1)
      breach(loop, 2) << "a bound has several results";
    if (!llvm::all_of(loop.getControlOperands(), [&](Value operand) {
          return root.isDefinedOutsideOfLoop(operand);
        }))
      breach(loop, 2) << "a bound varies in the nest";
    if (loop != band.back() && loop.getNumResults() > 0)
      breach(loop, 3) << "a loop other than the innermost has iter_args";
    // A lone loop is entered once, so it cannot matter whether it restarts.
    else if (band.size() > 1 && !llvm::all_of(loop.getInits(), [](Value init) {
               return init.getDefiningOp<ub::PoisonOp>();
             }))
      breach(loop, 3) << "the result depends on whether iter_args restart";
  }

  void checkOperation(Operation *op) {
    std::optional<ElementAccess> access = asElementAccess(op);
    if (isXorOrExtremum(op))
      breach(op, 6) << "'" << op->getName() << "' is in the body";
    else if (breaksPoint5(op))
      breach(op, 5) << "'" << op->getName() << "' touches a memref in the nest";
    if (!access || access->map.getNumResults() > 0)
      return;
    Operation *source = access->memref.getDefiningOp();
    if (source && hasEffect<MemoryEffects::Allocate>(source, access->memref) &&
        scalars.insert(source).second)
      breach(source, 4) << "this scratch has rank 0";
  }

  ArrayRef<AffineForOp> band;
  AffineForOp root;
  const NestRequest &request;
  BandModel &model;
  DenseSet<Operation *> scalars;
  bool holds = true;
};

} // namespace

bool polyperfect::checkCgraContract(ModelledBand &band,
                                    ArrayRef<UnorderedPair> unordered) {
  return ContractCheck(band).run(unordered);
}

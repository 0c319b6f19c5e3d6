// Forms are tried on copies of the nest, which stand right before it.
#include "Targets/Cgra/HazardRemoval.h"

#include "Targets/Cgra/AccessOrder.h"
#include "Targets/Cgra/Forwarding.h"
#include "Targets/Cgra/MemoryHazards.h"
#include "Targets/Cgra/Padding.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Cgra/Routing.h"
#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Cost/Waste.h"

#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

class HazardRemoval {
public:
  HazardRemoval(RewriterBase &rewriter, const NestRequest &request,
                function_ref<void(ArrayRef<AffineForOp>)> finish)
      : rewriter(rewriter), request(request), finish(finish) {}

  AffineForOp run(AffineForOp root) {
    Form best = pad(copy(root));
    for (auto remedy : {&HazardRemoval::forward, &HazardRemoval::tie}) {
      if (best.analysis.hazards.empty() || best.analysis.doubt)
        break;
      Levels band = copy(best.unpadded.front());
      if (!(this->*remedy)(band, best.analysis.hazards))
        continue;
      if (Form other = pad(band); other.getRank() <= best.getRank())
        best = std::move(other);
    }
    warnOfGrowth(best);

    // A lone loop may have gained results.
    AffineForOp result = best.finished.front();
    rewriter.moveOpBefore(result, root);
    rewriter.replaceOp(root,
                       result.getResults().take_front(root.getNumResults()));
    for (AffineForOp other : copies)
      if (other != result)
        rewriter.eraseOp(other);
    return result;
  }

private:
  using Levels = SmallVector<AffineForOp>;
  using Hazards = ArrayRef<poly::MemoryRecurrence>;

  struct Form {
    Levels unpadded, finished = {};
    /// Of `unpadded`, with all that any padding of it has to cover.
    HazardAnalysis analysis = {};
    poly::Padding padding = {};
    /// Of one row. A form that breaks the contract is unaffordable.
    double cycles = poly::kUnaffordable;
    bool isMappable = false;

    /// Any schedule is better than none. A padding relies on how the mapper
    /// places operations, so it must be worth that.
    std::pair<bool, double> getRank() const {
      return {!isMappable, padding.isNeeded() ? 2 * cycles : cycles};
    }
  };

  Levels copy(AffineForOp root) {
    rewriter.setInsertionPoint(root);
    Levels band;
    getPerfectlyNestedLoops(band, cast<AffineForOp>(rewriter.clone(*root)));
    copies.push_back(band.front());
    return band;
  }

  /// Hands stored values on to the loads that come too early in a row.
  bool forward(Levels &band, Hazards hazards) {
    SmallVector<Operation *> accesses = listAccesses(band.back());
    SmallPtrSet<Operation *, 4> early;
    for (const poly::MemoryRecurrence &hazard : hazards)
      if (hazard.isWithinRow)
        early.insert(accesses[hazard.sink]);
    if (!forwardStores(rewriter, band, early, request))
      return false;
    copies.back() = band.front();
    foldBody(rewriter, band.back());
    hoistGuardedLoads(rewriter, band.back());
    return true;
  }

  /// Makes the stores that come too early wait for the loads of their cells.
  bool tie(Levels &band, Hazards hazards) {
    SmallVector<Operation *> accesses = listAccesses(band.back());
    DenseSet<std::pair<unsigned, unsigned>> seen;
    bool isTied = false;
    for (const poly::MemoryRecurrence &hazard : hazards)
      if (accesses[hazard.source]->getNumResults() > 0 &&
          seen.insert({hazard.source, hazard.sink}).second)
        isTied |= waitForLoad(rewriter, accesses[hazard.source],
                              accesses[hazard.sink], band.back());
    return isTied;
  }

  /// The guard of a padding changes the paths through the body, and so what the
  /// padding must cover. There are only three such guards, so this ends.
  Form pad(const Levels &band) {
    Form form{band};
    std::vector<poly::MemoryRecurrence> &hazards = form.analysis.hazards;
    while (true) {
      Levels padded = copy(band.front());
      if (failed(polyperfect::pad(rewriter, padded, form.padding))) {
        // Slower rows may need no new bound.
        if (form.padding.perRow > 0) {
          form.padding = poly::choosePadding(hazards, /*rowLength=*/0);
          continue;
        }
        form.padding = {};
        finish(form.finished = copy(band.front()));
        return form;
      }
      finish(form.finished = padded);
      LoweredBody body = lowerBody(padded.back());
      HazardAnalysis found = findHazards(band, body, request);
      llvm::append_range(found.hazards, hazards);
      form.analysis = std::move(found);
      if (llvm::all_of(hazards, [&](const poly::MemoryRecurrence &hazard) {
            return form.padding.covers(hazard);
          })) {
        if (!form.analysis.doubt && findNestedMerges(padded.back()).empty())
          price(form, body);
        return form;
      }
      form.padding = poly::choosePadding(hazards, form.analysis.rowLength);
    }
  }

  void price(Form &form, const LoweredBody &body) const {
    unsigned ii =
        poly::Machine(request).iiOfLowered(body.operations, body.recurrence);
    form.isMappable = ii <= poly::Machine::kMaxMappedII;
    form.cycles = form.padding.countIterations(form.analysis.rowLength) * ii;
  }

  static void warnOfGrowth(const Form &form) {
    double row = form.analysis.rowLength;
    double growth = form.padding.countIterations(row) / row;
    if (growth > poly::kToleratedGrowth)
      emitWarning(form.finished.front()->getLoc())
          << "padding makes this nest run " << poly::formatFactor(growth)
          << " times as many iterations, to keep a dependence through memory; "
             "memory-hazards=warn names it and adds none";
  }

  RewriterBase &rewriter;
  const NestRequest &request;
  function_ref<void(ArrayRef<AffineForOp>)> finish;
  SmallVector<AffineForOp> copies;
};

} // namespace

AffineForOp polyperfect::removeMemoryHazards(
    RewriterBase &rewriter, AffineForOp root, const NestRequest &request,
    function_ref<void(ArrayRef<AffineForOp>)> finish) {
  Operation *before = root->getPrevNode();
  root = HazardRemoval(rewriter, request, finish).run(root);
  // What was computed for the copies that are gone.
  for (Operation *op = root->getPrevNode(); op != before;) {
    Operation *current = std::exchange(op, op->getPrevNode());
    if (isOpTriviallyDead(current))
      rewriter.eraseOp(current);
  }
  return root;
}

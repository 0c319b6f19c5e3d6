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

  SmallVector<AffineForOp> run(BandModel &model) {
    AffineForOp root = model.getBand().front();
    Form best = pad(Levels(model.getBand()), model);
    auto keepBetter = [&](Form other) {
      if (other.getRank() <= best.getRank())
        best = std::move(other);
    };
    std::optional<BandModel> forwarded;
    if (Levels band = forward(best); !band.empty())
      keepBetter(pad(band, forwarded.emplace(band, request)));
    if (Levels band = tie(best); !band.empty())
      keepBetter(pad(band, *best.model));
    warnOfGrowth(best);

    // A lone loop may have gained results.
    AffineForOp result = best.finished.front();
    rewriter.moveOpBefore(result, root);
    rewriter.replaceOp(root,
                       result.getResults().take_front(root.getNumResults()));
    for (AffineForOp other : copies)
      if (other != result)
        rewriter.eraseOp(other);
    return best.finished;
  }

private:
  using Levels = SmallVector<AffineForOp>;
  using Hazards = ArrayRef<poly::MemoryRecurrence>;

  struct Form {
    Levels unpadded;
    /// Of `unpadded`, or of another form with the same accesses.
    BandModel *model;
    Levels finished = {};
    /// Of `unpadded`, with all that any padding of it has to cover.
    HazardAnalysis analysis = {};
    poly::Padding padding = {};
    /// Of one row. A form that breaks the contract is unaffordable.
    double cycles = poly::kUnaffordable;
    bool isMappable = false;

    Hazards getKnownHazards() const {
      return analysis.doubt ? Hazards() : Hazards(analysis.hazards);
    }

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

  /// A copy of `form` that hands stored values on to the loads that come too
  /// early in a row; empty if it would be the same.
  Levels forward(const Form &form) {
    SmallVector<Operation *> accesses = listAccesses(form.unpadded.back());
    SmallPtrSet<Operation *, 4> early;
    for (const poly::MemoryRecurrence &hazard : form.getKnownHazards())
      if (hazard.isWithinRow)
        early.insert(accesses[hazard.sink]);
    Levels band = forwardStores(rewriter, *form.model, early);
    if (!band.empty()) {
      copies.push_back(band.front());
      foldBody(rewriter, band.back());
      hoistGuardedLoads(rewriter, band.back());
    }
    return band;
  }

  /// The same, where stores that come too early wait for the loads of their
  /// cells.
  Levels tie(const Form &form) {
    if (form.getKnownHazards().empty())
      return {};
    Levels band = copy(form.unpadded.front());
    SmallVector<Operation *> accesses = listAccesses(band.back());
    DenseSet<std::pair<unsigned, unsigned>> seen;
    bool isTied = false;
    for (const poly::MemoryRecurrence &hazard : form.getKnownHazards())
      if (accesses[hazard.source]->getNumResults() > 0 &&
          seen.insert({hazard.source, hazard.sink}).second)
        isTied |= waitForLoad(rewriter, accesses[hazard.source],
                              accesses[hazard.sink], band.back());
    return isTied ? band : Levels();
  }

  /// The guard of a padding changes the paths through the body, and so what the
  /// padding must cover. There are only three such guards, so this ends.
  Form pad(const Levels &band, BandModel &model) {
    Form form{band, &model};
    std::vector<poly::MemoryRecurrence> &hazards = form.analysis.hazards;
    bool isRechecked = false;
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
      LoweredBody body = lowerBody(padded.back(), request.machine);
      HazardAnalysis found = findHazards(model, body, request);
      llvm::append_range(found.hazards, hazards);
      form.analysis = std::move(found);
      if (llvm::all_of(hazards, [&](const poly::MemoryRecurrence &hazard) {
            return form.padding.covers(hazard);
          })) {
        if (!std::exchange(isRechecked, true))
          if (unsigned more = findShortfall(form, body)) {
            form.padding.perRow += more;
            continue;
          }
        if (!form.analysis.doubt && findNestedMerges(padded.back()).empty())
          price(form, body);
        return form;
      }
      form.padding = poly::choosePadding(hazards, form.analysis.rowLength);
    }
  }

  /// A longer row may have a clamped bound, which no longer shows how short the
  /// row can be. Returns the iterations that each row must then gain, for the
  /// check of the contract to accept it.
  unsigned findShortfall(const Form &form, const LoweredBody &body) const {
    unsigned more = 0;
    if (form.padding.perRow == 0 ||
        AffineForOp(form.unpadded.back()).hasConstantBounds())
      return more;
    BandModel padded(form.finished, request);
    HazardAnalysis left = findHazards(padded, body, request);
    for (const poly::MemoryRecurrence &hazard : left.hazards)
      if (!left.doubt && !hazard.isWithinRow)
        more = std::max<unsigned>(
            more, llvm::divideCeil(hazard.cycles - hazard.distance,
                                   form.padding.factor));
    return more;
  }

  void price(Form &form, const LoweredBody &body) const {
    double ii = body.findPace(request.machine);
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

void polyperfect::removeMemoryHazards(
    RewriterBase &rewriter, ModelledBand &band,
    function_ref<void(ArrayRef<AffineForOp>)> finish) {
  Operation *before = band.loops.front()->getPrevNode();
  band.loops =
      HazardRemoval(rewriter, band.request, finish).run(band.getModel());
  band.invalidate();
  // What was computed for the copies that are gone.
  for (Operation *op = band.loops.front()->getPrevNode(); op != before;) {
    Operation *current = std::exchange(op, op->getPrevNode());
    if (isOpTriviallyDead(current))
      rewriter.eraseOp(current);
  }
}

// The verdict comes from isl and holds for all sizes. Whether a fault shows in
// the result can depend on the data, so "illegal" is said only after running
// the sunk function and the original on a witness.
#include "polyperfect/Passes.h"

#include "Analysis/Threads.h"
#include "Backstop.h"
#include "Driver/ImportSchedules.h"
#include "Legality/SinkingFaults.h"
#include "Legality/Sizes.h"
#include "Model/Imperfections.h"
#include "Validate/Interpret/Refutation.h"
#include "polyhedral/Isl/Coalesce.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"

namespace polyperfect {
#define GEN_PASS_DEF_AFFINEPERFECTIONLEGALITY
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using namespace polyperfect::legality;

/// The operations that may be executed to confirm the witness of one band.
static constexpr uint64_t kMaxSteps = 8'000'000;
static constexpr uint64_t kNumSeeds = 4;

static StringRef explain(Cause cause) {
  switch (cause) {
  case Cause::EmptyLoop:
    return "empty loop: it has no iteration, so the statements around it are "
           "lost";
  case Cause::UnevenStep:
    return "step that does not divide the range: the counter never equals ub - "
           "step, so the statements after this loop are lost";
  case Cause::OverwrittenLoad:
    return "overwritten load: when it is repeated, it reads another value";
  case Cause::PossibleTrap:
    return "possible trap: this operation would get operands that it never "
           "had";
  case Cause::RepeatedEffect:
    return "repeated effect: its result is needed, so this operation would run "
           "again";
  case Cause::FreedBuffer:
    return "freed buffer: when this load is repeated, its buffer may have been "
           "freed";
  case Cause::EarlyTrap:
    return "early trap: this operation may trap, and would run ahead of one "
           "that may not return";
  }
  llvm_unreachable("unknown cause");
}

/// isl counts a pivot as one operation, but projecting out divisions multiplies
/// their divisors again and again. So the quota falls with their bits.
static uint64_t weighBudget(const LoopChain &band, uint64_t maxOperations) {
  llvm::SmallDenseSet<AffineExpr> divisions;
  uint64_t bits = 0;
  auto visit = [&](AffineExpr expr) {
    auto division = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!division || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul || !divisions.insert(expr).second)
      return;
    // Small divisors, such as the sizes of tiles, cost little.
    constexpr int kFreeBits = 6;
    if (auto divisor = dyn_cast<AffineConstantExpr>(division.getRHS()))
      bits += std::max(
          llvm::bit_width(uint64_t(divisor.getValue())) - kFreeBits, 0);
  };
  band.front()->walk([&](Operation *op) {
    op->getAttrDictionary().walk(
        [&](AffineMapAttr map) { map.getValue().walkExprs(visit); },
        [&](IntegerSetAttr set) { set.getValue().walkExprs(visit); });
  });
  return maxOperations / (1 + bits * bits) + (bits > 0);
}

static std::string cannotTell(StringRef reason) {
  return ("cannot tell whether simple sinking is legal: " + reason).str();
}

namespace {

struct Finding {
  std::string verdict;
  SmallVector<std::pair<Location, std::string>> notes = {};
};

/// Checks the bands of one function, on a copy without `iter_args`.
class FunctionCheck {
public:
  FunctionCheck(FunctionOpInterface function, NestRequest request)
      : original(function), copy(cast<FunctionOpInterface>(function->clone())),
        request(std::move(request)) {}

  void run() {
    SmallVector<Obstacle> forks;
    for (LoopChain &band : findBands(copy.get(), forks)) {
      Location location = band.front().getLoc();
      Finding finding = check(band);
      InFlightDiagnostic remark = emitRemark(location) << finding.verdict;
      for (const auto &[place, text] : finding.notes)
        remark.attachNote(place) << text;
    }
    for (const Obstacle &fork : forks)
      emitRemark(fork.location, cannotTell(fork.reason));
  }

private:
  Finding check(LoopChain &band) {
    bool isPerfect = true;
    for (const Statement &statement : findStatements(band)) {
      if (statement.position == Position::Body)
        continue;
      isPerfect = false;
      if (Operation *convergent = findConvergent(statement.op, request.calls))
        return {cannotTell("it depends on whether all threads take the same "
                           "iterations"),
                {{convergent->getLoc(), "they must reach this together"}}};
    }
    if (isPerfect)
      return {"simple sinking is legal: the band is already perfect"};
    std::optional<SmallVector<Value>> variables = demoteIterArgs(band);
    if (!variables)
      return {cannotTell("no memref can hold one of the iter_args")};

    Finding finding{cannotTell("the budget is spent; raise max-operations")};
    std::optional<std::string> failure =
        runWithBackstop(request.maxOperations, [&] {
          poly::IslContext isl(weighBudget(band, request.maxOperations));
          try {
            isl.withinBudget([&] {
              SinkingModel model(band, request, isl);
              finding = report(model, findSinkingFaults(model, *variables));
            });
          } catch (const poly::Overflow &overflow) {
            throw poly::Refusal(overflow.what());
          }
        });
    return failure ? Finding{cannotTell(*failure)} : finding;
  }

  Finding report(SinkingModel &model, const std::vector<SinkingFault> &faults) {
    Finding finding{"simple sinking is legal for all sizes", {}};
    if (faults.empty())
      return finding;
    Sizes sizes(model);
    isl::set failing;
    for (const SinkingFault &fault : faults) {
      isl::set own = sizes.of(fault.iterations);
      if (own.is_empty())
        continue;
      failing = failing.is_null() ? own : poly::coalesced(failing.unite(own));
      isl::set iterations = model.getIsl().manage(
          isl_set_project_out(fault.iterations.copy(), isl_dim_set, fault.depth,
                              model.getBand().size() - fault.depth));
      finding.notes.emplace_back(fault.op->getLoc(),
                                 explain(fault.cause).str() + " in " +
                                     sizes.describe(sizes.attach(iterations)));
    }
    if (failing.is_null())
      return finding;
    for (const Sizes::Size &size : sizes.getAll())
      if (!size.argument)
        finding.notes.emplace_back(
            size.value ? size.value.getLoc() : finding.notes.front().first,
            size.name + (size.value ? " is this value"
                                    : " is a product or a quotient of sizes"));
    finding.verdict = giveVerdict(model.getBand(), sizes, failing);
    return finding;
  }

  std::string giveVerdict(ArrayRef<AffineForOp> band, const Sizes &sizes,
                          const isl::set &failing) {
    std::vector<std::vector<int64_t>> candidates = sizes.sample(failing);
    std::string where = " for " + sizes.describe(failing) + "; ";
    auto nameWitness = [&](ArrayRef<int64_t> point) {
      return point.empty() ? "" : "witness " + sizes.describe(point) + ": ";
    };

    IRMapping mapping;
    OwningOpRef<FunctionOpInterface> sunk(
        cast<FunctionOpInterface>(copy.get()->clone(mapping)));
    LoopChain sunkBand;
    for (AffineForOp loop : band)
      sunkBand.push_back(
          cast<AffineForOp>(mapping.lookup(loop.getOperation())));
    uint64_t steps = succeeded(sinkSimply(sunkBand)) ? kMaxSteps : 0;
    for (bool overlapping : {false, true}) {
      for (uint64_t seed = 0; seed < kNumSeeds; ++seed) {
        for (const std::vector<int64_t> &point : candidates) {
          if (steps == 0 || (overlapping && request.distinctArgs))
            break;
          validate::Inputs inputs = sizes.getInputs(point);
          inputs.seed = seed;
          inputs.overlapping = overlapping;
          validate::RunComparison runs =
              validate::compareRuns(original, sunk.get(), inputs, false, steps);
          if (runs.outcome == validate::RunComparison::Outcome::Different)
            return "simple sinking is illegal" + where + nameWitness(point) +
                   (overlapping ? "if the arguments overlap, " : "") +
                   runs.detail;
        }
      }
    }
    return "simple sinking may be illegal" + where +
           (candidates.empty() ? "" : nameWitness(candidates.front())) +
           "no run confirmed it";
  }

  FunctionOpInterface original;
  OwningOpRef<FunctionOpInterface> copy;
  NestRequest request;
};

struct LegalityPass
    : polyperfect::impl::AffinePerfectionLegalityBase<LegalityPass> {
  using AffinePerfectionLegalityBase::AffinePerfectionLegalityBase;

  LogicalResult initialize(MLIRContext *context) override {
    if (scheduleFile.empty())
      return success();
    claim = claimSchedules(scheduleFile, context);
    return success(claim != nullptr);
  }

  void runOnOperation() override {
    if (maxOperations == 0) {
      emitError(getOperation()->getLoc())
          << "option 'max-operations' must be positive";
      return signalPassFailure();
    }
    PerfectionOptions options;
    options.distinctArgs = distinctArgs;
    options.assume = assume;
    options.maxOperations = maxOperations;
    options.loops = LoopKinds::Affine;
    if (!scheduleFile.empty())
      options.schedule = scheduleFile;
    Resolver resolver(getOperation(), options);
    if (failed(resolver.assumptions.check()))
      return signalPassFailure();
    markAllAnalysesPreserved();
    if (!scheduleFile.empty()) {
      if (failed(
              importer->import(getOperation(), resolver, /*isVerbose=*/true)))
        signalPassFailure();
      return;
    }
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op))
        FunctionCheck(function, resolver.resolve(function, options)).run();
      else if (!isLoop(op))
        return WalkResult::advance();
      else if (!hasFinalShape(op, NestRequest(options)))
        emitRemark(op->getLoc(), cannotTell("the nest is in no function"));
      return WalkResult::skip();
    });
  }

  /// The copies of the pass, one for each thread, share it.
  std::shared_ptr<ScheduleImporter> importer =
      std::make_shared<ScheduleImporter>();
  FileClaim claim;
};

} // namespace

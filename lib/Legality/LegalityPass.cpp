// The verdict comes from isl and holds for all sizes. Whether a hazard shows in
// the result can depend on the data, so "illegal" is said only after running
// the sunk function and the original on a witness.
#include "polyperfect/Passes.h"

#include "Legality/Hazards.h"
#include "Legality/Sizes.h"
#include "Transforms/ImportSchedules.h"
#include "Validate/Interpret/Refutation.h"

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
  }
  llvm_unreachable("unknown cause");
}

namespace {

struct Finding {
  std::string verdict;
  SmallVector<std::pair<Location, std::string>> notes;
};

/// Checks the bands of one function, on a copy without `iter_args`.
class FunctionCheck {
public:
  FunctionCheck(FunctionOpInterface function, bool distinctArgs,
                uint64_t maxOperations)
      : original(function), copy(cast<FunctionOpInterface>(function->clone())),
        distinctArgs(distinctArgs), maxOperations(maxOperations) {}

  void run() {
    for (Band &band : findBands(copy.get())) {
      Location location = band.front().getLoc();
      Finding finding = check(band);
      InFlightDiagnostic remark = emitRemark(location) << finding.verdict;
      for (const auto &[place, text] : finding.notes)
        remark.attachNote(place) << text;
    }
  }

private:
  static Finding cannotTell(StringRef reason) {
    return {("cannot tell whether simple sinking is legal: " + reason).str(),
            {}};
  }

  Finding check(Band &band) {
    if (llvm::all_of(findStatements(band), [](const Statement &statement) {
          return statement.position == Position::Body;
        }))
      return {"simple sinking is legal: the band is already perfect", {}};
    std::optional<SmallVector<Value>> variables = demoteIterArgs(band);
    if (!variables)
      return cannotTell("no memref can hold one of the iter_args");
    BandDomains domains(band, maxOperations);
    if (!domains.getDomain(band.back().getBody()).isExact)
      return cannotTell("a bound is not quasi-affine");

    Finding finding;
    if (BandDomains::prove([&] {
          finding =
              report(domains, findHazards(domains, *variables, distinctArgs));
          return true;
        }))
      return finding;
    return cannotTell(domains.getIsl().isQuotaSpent()
                          ? "the budget is spent; raise max-operations"
                          : "a constant does not fit in 64 bits");
  }

  Finding report(BandDomains &domains, const std::vector<Hazard> &hazards) {
    Finding finding{"simple sinking is legal for all sizes", {}};
    if (hazards.empty())
      return finding;
    Sizes sizes(domains);
    isl::set failing;
    for (const Hazard &hazard : hazards) {
      isl::set own = sizes.of(hazard.iterations);
      if (own.is_empty())
        continue;
      failing = failing.is_null() ? own : failing.unite(own).coalesce();
      isl::set iterations = domains.getIsl().manage(isl_set_project_out(
          hazard.iterations.copy(), isl_dim_set, hazard.depth,
          domains.getBand().size() - hazard.depth));
      finding.notes.emplace_back(hazard.op->getLoc(),
                                 explain(hazard.cause).str() + " in " +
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
    finding.verdict = giveVerdict(domains.getBand(), sizes, failing);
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
    Band sunkBand;
    for (AffineForOp loop : band)
      sunkBand.push_back(
          cast<AffineForOp>(mapping.lookup(loop.getOperation())));
    uint64_t steps = succeeded(sinkSimply(sunkBand)) ? kMaxSteps : 0;
    for (bool overlapping : {false, true}) {
      for (uint64_t seed = 0; seed < kNumSeeds; ++seed) {
        for (const std::vector<int64_t> &point : candidates) {
          if (steps == 0 || (overlapping && distinctArgs))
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
  bool distinctArgs;
  uint64_t maxOperations;
};

struct LegalityPass
    : polyperfect::impl::AffinePerfectionLegalityBase<LegalityPass> {
  using AffinePerfectionLegalityBase::AffinePerfectionLegalityBase;

  void runOnOperation() override {
    if (maxOperations == 0) {
      emitError(getOperation()->getLoc())
          << "option 'max-operations' must be positive";
      return signalPassFailure();
    }
    if (!scheduleFile.empty())
      return judgeSchedules();
    getOperation()->walk<WalkOrder::PreOrder>(
        [&](FunctionOpInterface function) {
          FunctionCheck(function, distinctArgs, maxOperations).run();
          return WalkResult::skip();
        });
    markAllAnalysesPreserved();
  }

  void judgeSchedules() {
    PerfectionOptions options;
    options.distinctArgs = distinctArgs;
    options.maxOperations = maxOperations;
    options.schedule = scheduleFile;
    if (failed(importer->import(getOperation(), options, /*isVerbose=*/true)))
      signalPassFailure();
    markAllAnalysesPreserved();
  }

  /// The copies of the pass, one for each thread, share it.
  std::shared_ptr<ScheduleImporter> importer =
      std::make_shared<ScheduleImporter>();
};

} // namespace

#include "Legality/SinkingCheck.h"

#include "Analysis/Threads.h"
#include "Backstop.h"
#include "Legality/SinkingFaults.h"
#include "Legality/Sizes.h"
#include "Validate/Interpret/Refutation.h"
#include "polyhedral/Isl/Coalesce.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using namespace polyperfect::legality;

/// The operations that may be executed to confirm the witness of one band.
static constexpr uint64_t kMaxSteps = 8'000'000;
static constexpr uint64_t kNumSeeds = 4;

/// Its kind in a file, and its explanation.
static std::pair<const char *, const char *> explain(Cause cause) {
  switch (cause) {
  case Cause::EmptyLoop:
    return {"empty-loop", "empty loop: it has no iteration, so the statements "
                          "around it are lost"};
  case Cause::UnevenStep:
    return {"uneven-step",
            "step that does not divide the range: the counter never equals ub "
            "- step, so the statements after this loop are lost"};
  case Cause::OverwrittenLoad:
    return {"overwritten-load",
            "overwritten load: when it is repeated, it reads another value"};
  case Cause::PossibleTrap:
    return {"possible-trap", "possible trap: this operation would get operands "
                             "that it never had"};
  case Cause::RepeatedEffect:
    return {"repeated-effect", "repeated effect: its result is needed, so this "
                               "operation would run again"};
  case Cause::FreedBuffer:
    return {"freed-buffer", "freed buffer: when this load is repeated, its "
                            "buffer may have been freed"};
  case Cause::EarlyTrap:
    return {"early-trap", "early trap: this operation may trap, and would run "
                          "ahead of one that may not return"};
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

LegalityVerdict legality::cannotTell(Location location, StringRef reason) {
  return {location, LegalityVerdict::Answer::Unknown,
          ("cannot tell whether simple sinking is legal: " + reason).str()};
}

namespace {

struct Finding {
  LegalityVerdict verdict;
  SmallVector<std::pair<Location, std::string>> notes = {};
};

/// Checks the bands of one function, on a copy without `iter_args`.
class FunctionCheck {
  using Answer = LegalityVerdict::Answer;

public:
  FunctionCheck(FunctionOpInterface function, const NestRequest &request,
                bool wantsSets)
      : original(function), copy(cast<FunctionOpInterface>(function->clone())),
        request(request), wantsSets(wantsSets) {}

  std::vector<LegalityVerdict> run() {
    std::vector<LegalityVerdict> verdicts;
    auto add = [&](Finding finding) {
      InFlightDiagnostic remark =
          emitRemark(finding.verdict.location, finding.verdict.message);
      for (const auto &[place, text] : finding.notes)
        remark.attachNote(place) << text;
      verdicts.push_back(std::move(finding.verdict));
    };
    SmallVector<Obstacle> forks;
    for (LoopChain &band : findBands(copy.get(), forks))
      add(check(band));
    for (const Obstacle &fork : forks)
      add({cannotTell(fork.location, fork.reason)});
    return verdicts;
  }

private:
  Finding check(LoopChain &band) {
    Location location = band.front().getLoc();
    bool isPerfect = true;
    for (const Statement &statement : findStatements(band)) {
      if (statement.position == Position::Body)
        continue;
      isPerfect = false;
      if (Operation *convergent = findConvergent(statement.op, request.calls))
        return {cannotTell(location, "it depends on whether all threads take "
                                     "the same iterations"),
                {{convergent->getLoc(), "they must reach this together"}}};
    }
    if (isPerfect) {
      LegalityVerdict verdict{
          location, Answer::Legal,
          "simple sinking is legal: the band is already perfect"};
      verdict.context = verdict.legalSizes = "{  :  }";
      return {verdict};
    }
    std::optional<SmallVector<Value>> variables = demoteIterArgs(band);
    if (!variables)
      return {cannotTell(location, "no memref can hold one of the iter_args")};

    Finding finding{
        cannotTell(location, "the budget is spent; raise max-operations")};
    std::optional<std::string> failure =
        runWithBackstop(request.maxOperations, [&] {
          poly::IslContext isl(weighBudget(band, request.maxOperations));
          try {
            isl.withinBudget([&] {
              SinkingModel model(band, request, isl);
              report(model, findSinkingFaults(model, *variables), finding);
            });
          } catch (const poly::Overflow &overflow) {
            throw poly::Refusal(overflow.what());
          }
        });
    return failure ? Finding{cannotTell(location, *failure)} : finding;
  }

  /// Sets `result` as soon as its remark is known, so the further sets of a
  /// report cannot cost a verdict.
  void report(SinkingModel &model, const std::vector<SinkingFault> &faults,
              Finding &result) {
    Finding finding{{result.verdict.location, Answer::Legal,
                     "simple sinking is legal for all sizes"}};
    if (faults.empty() && !model.hasFacts()) {
      result = finding;
      if (!wantsSets)
        return;
    }
    Sizes sizes(model);
    isl::set failing = addCauses(model, faults, sizes, finding);
    for (const Sizes::Size &size : sizes.getAll()) {
      std::optional<Location> place;
      if (size.value)
        place = size.value.getLoc();
      finding.verdict.sizes.push_back({size.name, place, size.definition});
      if (!failing.is_null() && !StringRef(size.name).starts_with("arg"))
        finding.notes.emplace_back(
            place.value_or(finding.notes.front().first),
            size.name + (place ? " is this value"
                               : " is a product or a quotient of sizes"));
    }
    if (!failing.is_null())
      giveVerdict(model.getBand(), sizes, failing, finding.verdict);
    else if (model.hasFacts())
      finding.verdict.message =
          "simple sinking is legal " +
          describeAllSizes(sizes.print(sizes.getPossible()));
    result = std::move(finding);
    if (!wantsSets)
      return;
    isl::set possible = sizes.getPossible();
    result.verdict.context = sizes.print(possible);
    result.verdict.legalSizes =
        sizes.print(failing.is_null() ? possible : possible.subtract(failing));
  }

  /// Returns `{ [sizes...] }` for which a fault occurs; null if there are none.
  static isl::set addCauses(const SinkingModel &model,
                            const std::vector<SinkingFault> &faults,
                            const Sizes &sizes, Finding &finding) {
    isl::set failing;
    for (const SinkingFault &fault : faults) {
      isl::set own = sizes.of(fault.iterations);
      if (own.is_empty())
        continue;
      failing = failing.is_null() ? own : poly::coalesced(failing.unite(own));
      std::string iterations = sizes.print(sizes.attach(model.getIsl().manage(
          isl_set_project_out(fault.iterations.copy(), isl_dim_set, fault.depth,
                              model.getBand().size() - fault.depth))));
      auto [kind, description] = explain(fault.cause);
      finding.notes.emplace_back(fault.op->getLoc(),
                                 description + (" in " + iterations));
      finding.verdict.causes.push_back(
          {kind, description, fault.op->getLoc(), iterations});
    }
    return failing;
  }

  /// The first of `candidates` at which the sunk band is seen to differ, and
  /// how it does.
  std::optional<std::pair<std::vector<int64_t>, std::string>>
  confirm(ArrayRef<AffineForOp> band, const Sizes &sizes,
          const std::vector<std::vector<int64_t>> &candidates) {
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
            return {{point, (overlapping ? "if the arguments overlap, " : "") +
                                runs.detail}};
        }
      }
    }
    return std::nullopt;
  }

  void giveVerdict(ArrayRef<AffineForOp> band, const Sizes &sizes,
                   const isl::set &failing, LegalityVerdict &verdict) {
    std::vector<std::vector<int64_t>> candidates = sizes.sample(failing);
    auto seen = confirm(band, sizes, candidates);
    std::string description = seen ? seen->second : "no run confirmed it";
    verdict.answer = seen ? Answer::Illegal : Answer::MayBeIllegal;
    verdict.message = std::string("simple sinking ") +
                      (seen ? "is" : "may be") + " illegal for " +
                      sizes.describe(failing) + "; ";
    if (!candidates.empty()) {
      const std::vector<int64_t> &point = seen ? seen->first : candidates[0];
      if (!point.empty())
        verdict.message += "witness " + sizes.describe(point) + ": ";
      verdict.witness = LegalityVerdict::Witness{{}, description};
      for (auto [size, value] : llvm::zip(sizes.getAll(), point))
        verdict.witness->sizes.emplace_back(size.name, std::to_string(value));
    }
    verdict.message += description;
  }

  FunctionOpInterface original;
  OwningOpRef<FunctionOpInterface> copy;
  const NestRequest &request;
  bool wantsSets;
};

} // namespace

std::vector<LegalityVerdict>
legality::checkSinking(FunctionOpInterface function, const NestRequest &request,
                       bool wantsSets) {
  return FunctionCheck(function, request, wantsSets).run();
}

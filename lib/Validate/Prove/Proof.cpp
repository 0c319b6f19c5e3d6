// The proof is an induction on the run of the transformed function. Its effects
// are those of the original, one to one, with equal operands, but for stores
// that are overwritten unseen. Effects that conflict keep their order, and each
// read keeps its place among the writes that it conflicts with, so it sees the
// same memory. Nothing new can trap.
#include "Validate/Prove/Proof.h"

#include "Validate/Lift/FlatLoop.h"
#include "Validate/Prove/RedundantStores.h"
#include "Validate/Prove/Safety.h"
#include "polyhedral/Isl/Deadline.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// With more minima and maxima than this, a loose proof is tried first.
static constexpr unsigned kMaxExactExtremes = 1;
static constexpr unsigned kMaxRelifts = 4;

// Equal terms were taken on trust; each proof here uses only earlier ones.
static void checkOpaqueTerms(const Program &before, const Program &after,
                             ValueEquality &equality) {
  // Checking a term may bring further ones into use.
  for (size_t next = 0;
       next < after.reader.getTermReader().getUsedOpaqueTerms().size();
       ++next) {
    OpaqueTerm term = after.reader.getTermReader().getUsedOpaqueTerms()[next];
    Value old = before.reader.getTermReader().findCounterpart(term);
    if (!old || !equality.attempt([&] {
          return equality.areDefinedEqually(
              old, term.value,
              equateLeading(before.context, 0, 0, 0)
                  .intersect_domain(before.getSite(old).domain)
                  .intersect_range(after.getSite(term.value).domain));
        }))
      giveUp(Side::After, term.value.getDefiningOp(),
             "an index or a condition depends on a result that may differ");
  }
}

// A load that is not assumed equal to another is dead, or was traced to its
// store.
static void checkLostStores(const Program &before, ArrayRef<Runs> stores,
                            const ValueEquality &equality) {
  if (stores.empty())
    return;
  std::vector<Runs> reads;
  for (const Pair &pair : equality.getAssumedPairs())
    if (pair.before->kind == Statement::Kind::Read)
      reads.push_back({pair.before, pair.instances.domain()});
  for (const Runs &store : stores)
    if (isl::set seen = findSeen(before, store, reads); !seen.is_empty())
      throw describeLoss({store.statement, seen});
}

static unsigned countExtremes(Operation *function) {
  unsigned count = 0;
  function->walk([&](Operation *op) {
    AffineMap map = getAppliedMap(op);
    count += map && map.getNumResults() > 1;
  });
  return count;
}

static bool countsInIntegers(Operation *function) {
  return function
      ->walk([](scf::ForOp loop) {
        return loop.getInductionVar().getType().isIndex()
                   ? WalkResult::advance()
                   : WalkResult::interrupt();
      })
      .wasInterrupted();
}

static bool mayBeFlattened(Operation *before, Operation *after) {
  int surplus = 0;
  bool hasCandidate = false;
  before->walk([&](LoopLikeOpInterface) { --surplus; });
  after->walk([&](LoopLikeOpInterface loop) {
    ++surplus;
    hasCandidate |= mayBeFlat(loop);
  });
  auto isRepeat = [](scf::WhileOp) { return WalkResult::interrupt(); };
  return hasCandidate &&
         (surplus < 0 || (after->walk(isRepeat).wasInterrupted() &&
                          !before->walk(isRepeat).wasInterrupted()));
}

/// The integer arguments at a point of `sizes` that lies near the origin.
static std::map<unsigned, int64_t> sampleArguments(const isl::set &sizes,
                                                   const Terms &terms,
                                                   poly::IslContext &context) {
  unsigned count = isl_set_dim(sizes.get(), isl_dim_param);
  for (int bits = 1; bits <= 63; bits += bits < 16 ? 1 : 47) {
    isl::val limit = isl::val(context.get(), bits).pow2();
    isl::val least = limit.neg().add(2), most = limit.sub(bits == 63 ? 1 : 0);
    isl_set *box = sizes.copy();
    for (unsigned dim = 0; dim < count; ++dim)
      box = isl_set_upper_bound_val(
          isl_set_lower_bound_val(box, isl_dim_param, dim, least.copy()),
          isl_dim_param, dim, most.copy());
    isl::set near = context.manage(box);
    if (near.is_empty())
      continue;
    isl::point point = near.sample_point();
    std::map<unsigned, int64_t> values;
    for (unsigned dim = 0; dim < count; ++dim) {
      auto argument = terms.arguments.find(
          isl_set_get_dim_name(sizes.get(), isl_dim_param, dim));
      if (argument != terms.arguments.end())
        values[argument->second] =
            context
                .manage(isl_point_get_coordinate_val(point.get(), isl_dim_param,
                                                     static_cast<int>(dim)))
                .num_si();
    }
    return values;
  }
  return {};
}

static bool usesHeapInLoop(Operation *function) {
  return function
      ->walk([](memref::AllocOp alloc) {
        return alloc->getParentOfType<LoopLikeOpInterface>()
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {

class FunctionProver {
public:
  FunctionProver(FunctionOpInterface before, FunctionOpInterface after,
                 const ValidationOptions &options)
      : before(before), after(after), options(options),
        collectives(after, options.followCalls), budget(options.maxOperations) {
    terms.indexWidth = getWidthOfIndex(after);
    terms.readsIntegers = countsInIntegers(before) || countsInIntegers(after);
    terms.tracesHeapInLoops = !usesHeapInLoop(after);
  }

  ProofResult run();

private:
  bool attempt(function_ref<void()> proof, bool isReported = true);
  void record(const Obstacle &obstacle);
  void lift(bool isLoose);
  void proveEffects();
  bool isProved();

  FunctionOpInterface before, after;
  const ValidationOptions &options;
  Collectives collectives;
  Budget budget;
  Terms terms;
  std::optional<Program> old, now;
  std::optional<RangeChecker> ranges;
  bool liftsFlatLoops = false;
  ProofResult result;
};

// The first obstacle is the one to tell: the later tries are long shots.
void FunctionProver::record(const Obstacle &obstacle) {
  Verdict &verdict = result.verdict;
  if (!verdict.reason.empty())
    return;
  verdict.reason = obstacle.reason;
  if (obstacle.beforeOp)
    verdict.beforeLocation = obstacle.beforeOp->getLoc();
  if (obstacle.afterOp)
    verdict.afterLocation = obstacle.afterOp->getLoc();
  if (obstacle.sizes)
    result.suspect = sampleArguments(*obstacle.sizes, terms, budget.context);
}

bool FunctionProver::attempt(function_ref<void()> proof, bool isReported) {
  try {
    proof();
    return true;
  } catch (const Obstacle &obstacle) {
    if (isReported)
      record(obstacle);
    return false;
  }
}

/// Lifts both sides, and again as long as the range check finds arithmetic that
/// must stay unread.
void FunctionProver::lift(bool isLoose) {
  Environment environment{options.distinctArgs, collectives.isRunByGroup()};
  Environment transformed = environment;
  transformed.liftsFlatLoops = liftsFlatLoops;
  for (unsigned round = 0;; ++round) {
    ranges.reset();
    terms.candidates.clear();
    terms.looseExtremes.reset();
    if (isLoose)
      terms.looseExtremes =
          isl::set::universe(isl::space::unit(budget.context.get()));
    old.emplace(before, Side::Before, environment, budget, terms);
    now.emplace(after, Side::After, transformed, budget, terms);
    if (now->flatObstacle && !isLoose)
      record(*now->flatObstacle);
    if (isLoose)
      for (Program *program : {&*old, &*now})
        program->assume(*terms.looseExtremes);
    std::optional<Obstacle> obstacle =
        ranges.emplace(*old, *now, terms).findUnreadable();
    if (!obstacle)
      break;
    if (obstacle->afterOp)
      record(*obstacle);
    if (round == kMaxRelifts)
      throw std::move(*obstacle);
  }
  for (Program *program : {&*old, &*now})
    removeSilentStores(*program, /*scratchOnly=*/true);
}

void FunctionProver::proveEffects() {
  Dataflow beforeFlow(*old), afterFlow(*now);
  InstanceGuesser guesser(*old, *now);
  ValueEquality equality(beforeFlow, afterFlow, guesser, *ranges);
  OrderChecker order(*old, *now);

  auto [effects, lostStores] = pairEffects(*old, afterFlow, equality, guesser);
  checkConvergence(*old, *now, effects, collectives);
  // This is checked again below, with all assumptions. Most losses show now.
  checkLostStores(*old, lostStores, equality);
  for (size_t first = 0; first < effects.size(); ++first)
    for (size_t second = first; second < effects.size(); ++second)
      order.checkConflicts(effects[first], effects[second]);
  checkSafety(*old, *now, effects, equality, guesser, order);
  checkOpaqueTerms(*old, *now, equality);
  order.checkAssumptions(equality.getAssumedPairs(), effects);
  checkLostStores(*old, lostStores, equality);
  // Last, since any other obstacle leads to a smaller counterexample.
  ranges->checkOverflow();
}

bool FunctionProver::isProved() {
  // Each `affine.max` doubles the pieces of a domain. Where it only pads a
  // loop, any larger value would do, and that is one piece.
  auto proveLoosely = [&] {
    lift(/*isLoose=*/true);
    proveEffects();
  };
  if (countExtremes(after) > kMaxExactExtremes &&
      attempt(proveLoosely, /*isReported=*/false))
    return true;
  if (!attempt([&] { lift(/*isLoose=*/false); }))
    return false;
  auto succeeds = [&] { return attempt([&] { proveEffects(); }); };
  auto changes = [&](auto remove, auto... flags) {
    bool hasChanged = false;
    return attempt([&] {
             hasChanged |= remove(*old, flags...);
             hasChanged |= remove(*now, flags...);
           }) &&
           hasChanged;
  };
  // A store that both sides keep may be found redundant on only one, so take
  // away as little as will do.
  return succeeds() ||
         (changes(removeSilentStores, /*scratchOnly=*/false) && succeeds()) ||
         (changes(removeSurplusStores) && succeeds());
}

ProofResult FunctionProver::run() {
  bool proved = false;
  auto tryBothWays = [&] {
    liftsFlatLoops = mayBeFlattened(before, after);
    proved = isProved() || (std::exchange(liftsFlatLoops, false) && isProved());
  };
  if (!budget.context.withinBudget(tryBothWays)) {
    Operation *op = budget.subject;
    bool isOld = budget.subjectSide == Side::Before;
    record({"the budget of " + std::to_string(options.maxOperations) +
                " isl operations is spent" + (op ? " at " + quoteName(op) : ""),
            isOld ? op : nullptr, isOld ? nullptr : op});
  }
  return proved ? ProofResult{{Answer::Proved}, {}} : result;
}

} // namespace

ProofResult validate::prove(FunctionOpInterface before,
                            FunctionOpInterface after,
                            const ValidationOptions &options) {
  SmallVector<ValuePair> inputs;
  if (haveSameStructure(before, after, inputs) && inputs.empty())
    return {{Answer::Proved}, {}};
  poly::Deadline deadline(poly::Deadline::forBudget(options.maxOperations));
  ProofResult result = FunctionProver(before, after, options).run();
  if (deadline.hasPassed())
    return {{Answer::Unknown, deadline.explain()}, {}};
  return result;
}

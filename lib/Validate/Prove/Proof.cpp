// The proof is an induction on the run of the transformed function. Its effects
// are those of the original, one to one, with equal operands, but for stores
// that are overwritten unseen. Effects that conflict keep their order, and each
// read keeps its place among the writes that it conflicts with, so it sees the
// same memory. Nothing new can trap.
#include "Validate/Prove/Proof.h"

#include "Validate/Lift/FlatLoop.h"
#include "Validate/Lift/Limits.h"
#include "Validate/Prove/Claims.h"
#include "Validate/Prove/RedundantStores.h"
#include "Validate/Prove/Safety.h"
#include "Validate/Prove/Stack.h"
#include "polyhedral/Isl/Deadline.h"

#include "Validate/Lift/Marks.h"
#include "Validate/Lift/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "polyhedral/Assumption.h"
#include "polyhedral/Isl/Coalesce.h"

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
    isl::val least = limit.neg().add(bits == 63 ? 0 : 2),
             most = limit.sub(bits == 63 ? 1 : 0);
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
      if (argument != terms.arguments.end() && !argument->second.dimension)
        values[argument->second.position] =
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

/// Whether a buffer on the heap is only ever loaded from and stored to.
static bool leaksScratch(Operation *function) {
  return function
      ->walk([](memref::AllocOp alloc) {
        return llvm::all_of(
                   alloc->getUsers(),
                   [](Operation *user) { return asElement(user).has_value(); })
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
        home(options.home ? options.home : after),
        collectives(home, options.followCalls), budget(options.maxOperations),
        terms(options) {
    terms.indexWidth = getWidthOfIndex(home);
    terms.knowsSizes =
        !options.sizes.empty() || holdsMark(before, Mark::Asserted);
    terms.readsIntegers =
        terms.knowsSizes || countsInIntegers(before) || countsInIntegers(after);
    terms.readsSizesOnly = terms.knowsSizes && !countsInIntegers(before) &&
                           !countsInIntegers(after);
    terms.tracesHeapInLoops = !usesHeapInLoop(after);
    terms.hasDenial = options.distinctArgs && holdsDenial(before);
  }

  ProofResult proveEquivalence();
  ProofResult proveBounds(ArrayRef<CallBound> calls);
  std::vector<std::string> findPassedSizes(ArrayRef<Operation *> calls);

private:
  ProofResult run(function_ref<bool()> proof);
  bool attempt(function_ref<void()> proof, bool isReported = true);
  void record(const Obstacle &obstacle);
  void lift(bool isLoose);
  bool isProvedAsLifted();
  void proveEffects();
  bool isProved();
  bool keepsBound(const CallBound &call);
  isl::set readAssumedSizes();
  isl::set nameSizes(isl::set parameters) const;
  isl::set readPassedSizes(Operation *call);

  FunctionOpInterface before, after;
  const ValidationOptions &options;
  Operation *home;
  Collectives collectives;
  Budget budget;
  Terms terms;
  std::optional<Program> old, now;
  std::optional<RangeChecker> ranges;
  bool liftsFlatLoops = false, isLenient = false, wantsLeniency = false;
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
  if (!obstacle.sizes)
    return;
  result.suspect = sampleArguments(*obstacle.sizes, terms, budget.context);
  result.failing = printSizes(nameSizes(*obstacle.sizes));
}

/// `options.sizes`, over the parameters that stand for the arguments.
isl::set FunctionProver::readAssumedSizes() {
  isl::set sizes = parseSizes(budget.context, options.sizes);
  for (unsigned dim = isl_set_dim(sizes.get(), isl_dim_param); dim-- > 0;) {
    unsigned position = getSizePosition(sizes, dim);
    Value argument = before.getArgument(position);
    bool isUsed =
        !argument.use_empty() || !after.getArgument(position).use_empty();
    if (!isUsed || !old->reader.read(argument, 0)) {
      sizes = sizes.project_out_param(poly::nameArgument(position));
      continue;
    }
    std::string name =
        Terms::getParameterName(old->reader.findParameter(argument).value());
    sizes = budget.context.manage(isl_set_set_dim_name(
        sizes.release(), isl_dim_param, dim, name.c_str()));
  }
  return poly::coalesced(sizes);
}

/// The way back, as far as it goes. It only serves guesses.
isl::set FunctionProver::nameSizes(isl::set parameters) const {
  std::set<unsigned> named;
  for (unsigned dim = isl_set_dim(parameters.get(), isl_dim_param);
       dim-- > 0;) {
    std::string name =
        isl_set_get_dim_name(parameters.get(), isl_dim_param, dim);
    auto found = terms.arguments.find(name);
    if (found == terms.arguments.end() || found->second.dimension ||
        !isSizeType(before->getRegion(0)
                        .getArgument(found->second.position)
                        .getType()) ||
        !named.insert(found->second.position).second)
      parameters = parameters.project_out_param(name);
    else
      parameters = budget.context.manage(isl_set_set_dim_name(
          parameters.release(), isl_dim_param, dim,
          poly::nameArgument(found->second.position).c_str()));
  }
  return parameters;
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
/// must stay unread. With `isLoose`, each minimum and maximum of symbols is a
/// parameter, which is enough if it only pads a loop.
void FunctionProver::lift(bool isLoose) {
  Environment environment{collectives.isRunByGroup()};
  Environment transformed = environment;
  transformed.liftsFlatLoops = liftsFlatLoops;
  terms.readsLoosely = isLoose;
  // The original is read with its limits, so then the other side must be too.
  if (before != after &&
      findLimitedValues(before, /*includesSmall=*/false).empty())
    terms.limited = findLimitedValues(after, /*includesSmall=*/isLoose);
  for (unsigned round = 0;; ++round) {
    wantsLeniency |= ranges && ranges->wantsLeniency();
    ranges.reset();
    terms.extremes.clear();
    terms.cuts.clear();
    terms.extremeFacts =
        isl::set::universe(isl::space::unit(budget.context.get()));
    now.emplace(after, Side::After, transformed, budget, terms);
    old.emplace(before, Side::Before, environment, budget, terms);
    if (now->flatObstacle && !isLoose)
      record(*now->flatObstacle);
    if (isLoose || !options.sizes.empty()) {
      isl::set known = terms.extremeFacts.intersect(readAssumedSizes());
      for (Program *program : {&*old, &*now})
        program->assume(known);
    }
    std::optional<Obstacle> obstacle =
        ranges.emplace(*old, *now, terms, isLenient).findUnreadable();
    if (!obstacle)
      break;
    if (obstacle->afterOp && !isLoose)
      record(*obstacle);
    if (round == kMaxRelifts)
      throw std::move(*obstacle);
  }
  if (holdsMark(after, Mark::Masked)) {
    isl::set known = findSizesInBounds(*old, *now);
    result.defined = printSizes(nameSizes(known));
    for (Program *program : {&*old, &*now})
      program->assume(known);
  }
  for (Program *program : {&*old, &*now})
    removeSilentStores(*program, /*scratchOnly=*/true);
}

void FunctionProver::proveEffects() {
  checkExcluded(*now, after);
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
  Reach reach(*old, *now, effects, equality, guesser);
  checkSafety(*old, *now, effects, equality, guesser, order,
              ranges->getDefinedness(), reach);
  checkStack(*old, *now, reach, equality, guesser);
  checkLeaks(*old, *now);
  auto countGuesses = [&] {
    return equality.countAssumptions() +
           now->reader.getTermReader().getUsedOpaqueTerms().size();
  };
  size_t checkedRanges = 0, checkedGuesses = 0;
  do {
    checkOpaqueTerms(*old, *now, equality);
    order.checkAssumptions(equality.getAssumedPairs(), effects);
    checkLostStores(*old, lostStores, equality);
    checkedGuesses = countGuesses();
    // Late, since any other obstacle leads to a smaller counterexample.
    ranges->checkPending(reach, checkedRanges);
  } while (checkedGuesses != countGuesses());
  llvm::append_range(effects, equality.getAssumedPairs());
  checkClaims(*old, *now, effects);
}

bool FunctionProver::isProvedAsLifted() {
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

// The cheap reading goes first, and the exact one tells what is wrong.
bool FunctionProver::isProved() {
  auto proveLoosely = [&] {
    lift(/*isLoose=*/true);
    proveEffects();
  };
  terms.forgetUnreadable();
  if (countExtremes(after) > kMaxExactExtremes &&
      attempt(proveLoosely, /*isReported=*/false))
    return true;
  // What one reading cannot show to fit, another may.
  terms.forgetUnreadable();
  return attempt([&] { lift(/*isLoose=*/false); }) && isProvedAsLifted();
}

// An operation that wraps only for huge arguments is first left unread, since a
// proof without it needs no bound.
ProofResult FunctionProver::run(function_ref<bool()> proof) {
  std::optional<std::vector<ArgumentBound>> bounds;
  auto tryBothWays = [&] {
    bool proved = proof();
    if (!proved && (wantsLeniency || (ranges && ranges->wantsLeniency()))) {
      isLenient = true;
      result = {};
      terms.forgetUnreadable();
      proved = proof();
    }
    if (proved)
      bounds = ranges->getBounds();
  };
  if (!budget.context.withinBudget(tryBothWays)) {
    Operation *op = budget.subject;
    bool isOld = budget.subjectSide == Side::Before;
    record({"the budget of " + std::to_string(options.maxOperations) +
                " isl operations is spent" + (op ? " at " + quoteName(op) : ""),
            isOld ? op : nullptr, isOld ? nullptr : op});
    result.isOverBudget = true;
  }
  for (const auto &[name, argument] : terms.arguments)
    if (!argument.dimension &&
        isSizeType(before.getArgument(argument.position).getType()) &&
        !llvm::is_contained(result.sizeArguments, argument.position))
      result.sizeArguments.push_back(argument.position);
  llvm::sort(result.sizeArguments);
  if (bounds) {
    result = {{Answer::Proved}, {}};
    result.verdict.bounds = std::move(*bounds);
  }
  return result;
}

ProofResult FunctionProver::proveEquivalence() {
  return run([&] {
    liftsFlatLoops = mayBeFlattened(before, after);
    terms.tracesLeaks = false;
    if (isProved() || (std::exchange(liftsFlatLoops, false) && isProved()))
      return true;
    terms.tracesLeaks = leaksScratch(before);
    return terms.tracesLeaks && isProved();
  });
}

bool FunctionProver::keepsBound(const CallBound &call) {
  const Statement *statement = old->findStatement(call.op);
  if (!statement)
    return false;
  const isl::set &domain = statement->site->domain;
  std::optional<isl::pw_aff> value =
      old->reader.read(call.value, statement->site->getDepth());
  if (!value)
    return false;
  // Within the bounds, a reading that is right modulo the width is exact.
  isl::ctx context = budget.context.get();
  return ranges->isExact(*old, call.value, call.op, domain) &&
         ranges->meets({Demand::Failure::Wraps, call.op, call.op, call.op,
                        domain, *value, isl::val(context, call.least),
                        isl::val(context, call.most).add(1)});
}

/// What cannot be read exactly keeps only its interval.
isl::set FunctionProver::readPassedSizes(Operation *call) {
  const poly::IslContext &context = budget.context;
  const Statement *statement = old->findStatement(call);
  isl::set runs =
      statement ? statement->site->domain : old->reader.getUniverse(0);
  unsigned depth = runs.tuple_dim();
  IntervalFinder intervals(terms);
  for (auto [position, operand] :
       llvm::enumerate(cast<CallOpInterface>(call).getArgOperands())) {
    Type type = operand.getType();
    if (!isSizeType(type) || !type.isSignlessIntOrIndex() ||
        terms.getWidth(type) > 64)
      continue;
    llvm::ConstantRange interval = intervals.find(operand);
    runs = runs.intersect_params(boundSize(
        context, position,
        isl::val(context.get(), interval.getSignedMin().getSExtValue()),
        isl::val(context.get(), interval.getSignedMax().getSExtValue())));
    if (keepsBound({call, operand, llvm::minIntN(terms.getWidth(type)),
                    llvm::maxIntN(terms.getWidth(type)), ""}))
      runs = runs.intersect(
          old->reader.getUniverse(depth)
              .param_pw_aff_on_domain(poly::nameArgument(position))
              .eq_set(old->reader.read(operand, depth).value()));
  }
  isl::set sizes = limitToIntervals(runs, terms, context).params();
  for (unsigned dim = isl_set_dim(sizes.get(), isl_dim_param); dim-- > 0;)
    if (std::string name =
            isl_set_get_dim_name(sizes.get(), isl_dim_param, dim);
        poly::findNamedArguments(name).empty())
      sizes = sizes.project_out_param(name);
  return poly::coalesced(sizes);
}

std::vector<std::string>
FunctionProver::findPassedSizes(ArrayRef<Operation *> calls) {
  std::vector<std::string> sizes(calls.size());
  terms.readsIntegers = true;
  terms.readsSizesOnly = false;
  auto readAll = [&] {
    lift(/*isLoose=*/false);
    for (auto [call, own] : llvm::zip(calls, sizes))
      own = printSizes(readPassedSizes(call));
  };
  budget.context.withinBudget([&] { attempt(readAll, /*isReported=*/false); });
  return sizes;
}

ProofResult FunctionProver::proveBounds(ArrayRef<CallBound> calls) {
  terms.readsIntegers = true;
  terms.readsSizesOnly = false;
  return run([&] {
    return attempt([&] {
      lift(/*isLoose=*/false);
      for (const CallBound &call : calls)
        if (!keepsBound(call))
          giveUp(Side::Before, call.op, call.complaint);
    });
  });
}

} // namespace

/// The deadline must outlive the prover's isl context.
static ProofResult proveInTime(const ValidationOptions &options,
                               function_ref<ProofResult()> proof) {
  poly::Deadline deadline(poly::Deadline::forBudget(options.maxOperations));
  ProofResult result = proof();
  if (deadline.hasPassed())
    return {{Answer::Unknown, deadline.explain()},
            {},
            {},
            {},
            /*isOverBudget=*/true};
  return result;
}

bool validate::areIdentical(Operation *before, Operation *after) {
  SmallVector<ValuePair> inputs;
  return haveSameStructure(before, after, inputs) && inputs.empty();
}

ProofResult validate::prove(FunctionOpInterface before,
                            FunctionOpInterface after,
                            const ValidationOptions &options) {
  if (areIdentical(before, after))
    return {{Answer::Proved}, {}};
  return proveInTime(options, [&] {
    return FunctionProver(before, after, options).proveEquivalence();
  });
}

std::vector<std::string>
validate::findPassedSizes(FunctionOpInterface caller,
                          ArrayRef<Operation *> calls,
                          const ValidationOptions &options) {
  poly::Deadline deadline(poly::Deadline::forBudget(options.maxOperations));
  return FunctionProver(caller, caller, options).findPassedSizes(calls);
}

Verdict validate::proveBounds(FunctionOpInterface caller,
                              ArrayRef<CallBound> calls,
                              const ValidationOptions &options) {
  return proveInTime(options,
                     [&] {
                       return FunctionProver(caller, caller, options)
                           .proveBounds(calls);
                     })
      .verdict;
}

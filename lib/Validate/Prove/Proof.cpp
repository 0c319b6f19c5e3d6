// The proof is an induction on the run of the transformed function. Its effects
// are those of the original, one to one, with equal operands, but for stores
// that are overwritten unseen. Effects that
// conflict keep their order, and each read keeps its place among the writes
// that it conflicts with, so it sees the same memory. Nothing new can trap.
#include "Validate/Prove/Proof.h"

#include "Validate/Prove/RedundantStores.h"
#include "Validate/Prove/Safety.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// With more minima and maxima than this, a loose proof is tried first.
static constexpr unsigned kMaxExactExtremes = 1;

// Equal terms were taken on trust; each proof here uses only earlier ones.
static void checkOpaqueTerms(const Program &before, const Program &after,
                             ValueEquality &equality) {
  // Checking a term may bring further ones into use.
  for (size_t next = 0; next < after.reader.getUsedOpaqueTerms().size();
       ++next) {
    OpaqueTerm term = after.reader.getUsedOpaqueTerms()[next];
    Value old = before.reader.findCounterpart(term);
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

static void proveEffects(Program &before, Program &after) {
  Dataflow beforeFlow(before), afterFlow(after);
  InstanceGuesser guesser(before.context, before.reader);
  ValueEquality equality(beforeFlow, afterFlow, guesser);
  OrderChecker order(before, after);

  auto [effects, lostStores] =
      pairEffects(before, afterFlow, equality, guesser);
  // This is checked again below, with all assumptions. Most losses show now.
  checkLostStores(before, lostStores, equality);
  for (size_t first = 0; first < effects.size(); ++first)
    for (size_t second = first; second < effects.size(); ++second)
      order.checkConflicts(effects[first], effects[second]);
  checkSafety(before, after, effects, equality, guesser, order);
  checkOpaqueTerms(before, after, equality);
  order.checkAssumptions(equality.getAssumedPairs(), effects);
  checkLostStores(before, lostStores, equality);
}

static unsigned countExtremes(Operation *function) {
  unsigned count = 0;
  function->walk([&](Operation *op) {
    AffineMap map = getAppliedMap(op);
    count += map && map.getNumResults() > 1;
  });
  return count;
}

// Each `affine.max` doubles the pieces of a domain. Where it only pads a loop,
// any larger value would do, and that is one piece.
static bool proveLoosely(FunctionOpInterface before, FunctionOpInterface after,
                         bool distinctArgs, Budget &budget) {
  Terms terms;
  terms.looseExtremes =
      isl::set::universe(isl::space::unit(budget.context.get()));
  Program old(before, Side::Before, distinctArgs, budget, terms);
  Program now(after, Side::After, distinctArgs, budget, terms);
  for (Program *program : {&old, &now}) {
    program->assume(*terms.looseExtremes);
    removeSilentStores(*program, /*scratchOnly=*/true);
  }
  try {
    proveEffects(old, now);
    return true;
  } catch (const Obstacle &) {
    return false;
  }
}

/// The integer arguments at a point of `sizes` that lies near the origin.
static std::map<unsigned, int64_t> sampleArguments(const isl::set &sizes,
                                                   const Terms &terms,
                                                   poly::IslContext &context) {
  unsigned count = isl_set_dim(sizes.get(), isl_dim_param);
  for (int limit = 2; limit <= (1 << 16); limit *= 2) {
    isl_set *box = sizes.copy();
    for (unsigned dim = 0; dim < count; ++dim)
      box = isl_set_upper_bound_si(
          isl_set_lower_bound_si(box, isl_dim_param, dim, -limit + 2),
          isl_dim_param, dim, limit);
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

ProofResult validate::prove(FunctionOpInterface before,
                            FunctionOpInterface after,
                            const ValidationOptions &options) {
  ProofResult result;
  Verdict &verdict = result.verdict;
  SmallVector<ValuePair> inputs;
  if (haveSameStructure(before, after, inputs) && inputs.empty()) {
    verdict.answer = Answer::Proved;
    return result;
  }

  Budget budget(options.maxOperations);
  poly::IslContext &context = budget.context;
  Terms terms;
  // The first obstacle is the one to tell: the later tries are long shots.
  auto record = [&](const Obstacle &obstacle) {
    if (!verdict.reason.empty())
      return;
    verdict.reason = obstacle.reason;
    if (obstacle.beforeOp)
      verdict.beforeLocation = obstacle.beforeOp->getLoc();
    if (obstacle.afterOp)
      verdict.afterLocation = obstacle.afterOp->getLoc();
  };
  try {
    if (countExtremes(after) > kMaxExactExtremes &&
        proveLoosely(before, after, options.distinctArgs, budget))
      return {{Answer::Proved, "", {}, {}, {}}, {}};
    Program old(before, Side::Before, options.distinctArgs, budget, terms);
    Program now(after, Side::After, options.distinctArgs, budget, terms);
    auto isProved = [&] {
      try {
        proveEffects(old, now);
        return true;
      } catch (const Obstacle &obstacle) {
        bool isFirst = verdict.reason.empty();
        record(obstacle);
        if (isFirst && obstacle.sizes)
          result.suspect = sampleArguments(*obstacle.sizes, terms, context);
        return false;
      }
    };
    auto changes = [&](auto remove, auto... flags) {
      bool oldChanged = remove(old, flags...);
      return remove(now, flags...) || oldChanged;
    };
    // A store that both sides keep may be found redundant on only one, so take
    // away as little as will do.
    changes(removeSilentStores, /*scratchOnly=*/true);
    if (isProved() ||
        (changes(removeSilentStores, /*scratchOnly=*/false) && isProved()) ||
        (changes(removeSurplusStores) && isProved()))
      return {{Answer::Proved, "", {}, {}, {}}, {}};
  } catch (const Obstacle &obstacle) {
    record(obstacle);
  } catch (const isl::exception &error) {
    record({context.isQuotaSpent()
                ? "the budget of " + std::to_string(options.maxOperations) +
                      " isl operations is spent"
                : std::string("isl failed: ") + error.what()});
  }
  return result;
}

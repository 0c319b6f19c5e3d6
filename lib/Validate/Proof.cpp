// The proof is an induction on the run of the transformed function. Its effects
// are those of the original, one to one, with equal operands. Effects that
// conflict keep their order, and each read keeps its place among the writes
// that it conflicts with, so it sees the same memory. Nothing new can trap.
#include "Validate/Proof.h"

#include "Validate/RedundantStores.h"
#include "Validate/Safety.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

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

/// Checks what `equality` took for granted of reads and of results of effects.
static void checkAssumptions(ArrayRef<Pair> effects,
                             const ValueEquality &equality,
                             OrderChecker &order) {
  for (const Pair &pair : equality.getAssumedPairs()) {
    if (pair.before->kind == Statement::Kind::Read)
      for (const Pair &effect : effects)
        order.checkConflicts(pair, effect);
    if (pair.before->kind == Statement::Kind::Effect &&
        llvm::none_of(effects, [&](const Pair &effect) {
          return effect.before == pair.before && effect.after == pair.after &&
                 pair.instances.is_subset(effect.instances);
        }))
      throw Obstacle{"the result of another run of " +
                         quoteName(pair.before->op) + " may be used",
                     pair.before->op, pair.after->op,
                     pair.instances.domain().params()};
  }
}

static void proveEffects(Dataflow &beforeFlow, Dataflow &afterFlow) {
  Program &before = beforeFlow.program, &after = afterFlow.program;
  InstanceGuesser guesser(before.context, before.reader);
  ValueEquality equality(beforeFlow, afterFlow, guesser);
  OrderChecker order(before, after);

  std::vector<Pair> effects = pairEffects(before, after, equality, guesser);
  for (size_t first = 0; first < effects.size(); ++first)
    for (size_t second = first; second < effects.size(); ++second)
      order.checkConflicts(effects[first], effects[second]);
  checkSafety(before, after, effects, equality, guesser, order);
  checkOpaqueTerms(before, after, equality);
  checkAssumptions(effects, equality, order);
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

  poly::IslContext context(options.maxOperations);
  Terms terms;
  // The first obstacle is the one to tell: the second try is a long shot.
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
    Program old(before, Side::Before, options.distinctArgs, context, terms);
    Program now(after, Side::After, options.distinctArgs, context, terms);
    Dataflow oldFlow(old), nowFlow(now);
    removeSilentStores(oldFlow);
    removeSilentStores(nowFlow);
    try {
      proveEffects(oldFlow, nowFlow);
    } catch (const Obstacle &obstacle) {
      record(obstacle);
      if (obstacle.sizes)
        result.suspect = sampleArguments(*obstacle.sizes, terms, context);
      bool oldChanged = removeSurplusStores(old);
      if (!removeSurplusStores(now) && !oldChanged)
        return result;
      Dataflow oldRest(old), nowRest(now);
      proveEffects(oldRest, nowRest);
    }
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

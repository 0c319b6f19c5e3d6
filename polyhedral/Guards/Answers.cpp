#include "polyhedral/Guards/Answers.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Guards/Stopwatch.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyperfect/GuardStrategy.h"

#include <charconv>

using namespace polyperfect;
using namespace polyperfect::poly;

/// An answer is checked over the integers, but runs on machine words. So a
/// coefficient that is larger than this, and than the problem's own, needs a
/// constraint whose values are known to be small.
static constexpr int64_t kMaxFreeCoefficient = 256;
static constexpr unsigned kMaxAnswerConstraints = 256;

static Expr readParameter(const isl::set &set, unsigned position) {
  const char *known = isl_set_get_dim_name(set.get(), isl_dim_param, position);
  std::string name = known ? known : "";
  unsigned number = 0;
  if (!name.empty())
    std::from_chars(name.data() + 1, name.data() + name.size(), number);
  if (Expr::parameter(number).str() != name)
    throw BadAnswer("its parameter '" + name + "' is none of p0, p1...");
  return Expr::parameter(number);
}

GuardAnswer poly::toAnswer(const IslContext &isl, const isl::set &set) try {
  if (set.is_null() || set.ctx().get() != isl.get().get())
    throw BadAnswer("it is no set in the problem's isl context");
  if (isl.check(isl_set_is_params(set.get())))
    throw BadAnswer("it has no tuple, such as [i0, i1]");
  auto rename = [&](Expr::Kind kind, unsigned position) {
    return kind == Expr::Kind::Loop ? Expr::loop(position)
                                    : readParameter(set, position);
  };
  Condition guard = toCondition(isl, set).rewrite(
      [&](const Expr &expr) { return expr.rewrite(rename); });
  if (guard.countConstraints() > kMaxAnswerConstraints)
    throw BadAnswer("it has more than " +
                    std::to_string(kMaxAnswerConstraints) + " constraints");
  return {std::move(guard), set.tuple_dim()};
} catch (const Overflow &error) {
  throw BadAnswer(error.what());
}

static int64_t largestCoefficient(const Expr &expr) {
  int64_t largest = 0;
  for (const Expr::Term &term : expr.terms())
    largest =
        std::max({largest, std::abs(term.coefficient),
                  term.dividend ? largestCoefficient(*term.dividend) : 0});
  return largest;
}

static bool isAlwaysSmall(const Expr &expr, const Loops &loops) {
  return staysWithin(expr, loops, INT32_MAX) &&
         staysWithin(-expr, loops, INT32_MAX) &&
         std::all_of(expr.terms().begin(), expr.terms().end(),
                     [&](const Expr::Term &term) {
                       return !term.dividend ||
                              isAlwaysSmall(*term.dividend, loops);
                     });
}

static void checkRange(const Condition &guard, const GuardSpec &spec,
                       const Loops &loops) {
  int64_t limit = kMaxFreeCoefficient, constantLimit = INT32_MAX / 2;
  for (const Condition *given : {&spec.hull, &spec.required})
    for (const Clause &clause : given->clauses())
      for (const Constraint &constraint : clause.constraints) {
        limit = std::max(limit, largestCoefficient(constraint.expr));
        constantLimit =
            std::max(constantLimit, std::abs(constraint.expr.constant()));
      }
  for (const Clause &clause : guard.clauses())
    for (const Constraint &constraint : clause.constraints)
      if ((largestCoefficient(constraint.expr) > limit ||
           std::abs(constraint.expr.constant()) - 1 > constantLimit) &&
          !isAlwaysSmall(constraint.expr, loops))
        throw BadAnswer("the value of " + constraint.expr.str() +
                        " might overflow");
}

namespace {

class Examiner {
public:
  Examiner(PerfectNest &perfect, const GuardMethod &method,
           Parameters &parameters, uint64_t maxOperations)
      : perfect(perfect), method(method), isl(maxOperations),
        prover({}, parameters, maxOperations) {}

  /// Returns whether the answer was right.
  bool examine(Block &block, GuardOutcome &outcome) {
    GuardSpec spec(perfect, block);
    outcome.answer = GuardOutcome::Answer::Rejected;
    try {
      std::optional<GuardAnswer> answer =
          method.answers ? lookUp(spec, outcome) : ask(spec, outcome);
      if (!answer)
        return false;
      check(*answer, spec);
      block.guard = std::move(answer->guard);
      outcome.answer = GuardOutcome::Answer::Accepted;
      outcome.search = GuardOutcome::Search::NotRun;
      return true;
    } catch (const BadAnswer &error) {
      outcome.rejection = error.what();
    } catch (const Overflow &error) {
      outcome.rejection = error.what();
    }
    return false;
  }

private:
  std::optional<GuardAnswer> lookUp(const GuardSpec &spec,
                                    GuardOutcome &outcome) const {
    outcome.seconds = 0;
    Stopwatch watch(outcome.seconds);
    auto entry = method.answers->byId.find(spec.computeId());
    bool isListed = entry != method.answers->byId.end();
    if (isListed && entry->second)
      return entry->second;
    outcome.answer = isListed ? GuardOutcome::Answer::NotAsked
                              : GuardOutcome::Answer::Missing;
    return std::nullopt;
  }

  std::optional<GuardAnswer> ask(const GuardSpec &spec, GuardOutcome &outcome) {
    std::optional<GuardAnswer> answer;
    if (!isl.withinBudget([&] {
          isl::space space =
              makeSpace(isl, prover.getParameters().size(), spec.numLoops);
          GuardProblem problem{toSet(isl, space, spec.hull),
                               toSet(isl, space, spec.hull & spec.required),
                               toSet(isl, space, spec.hull & spec.allowed)};
          answer = toAnswer(isl, choose(problem, outcome));
        }))
      throw BadAnswer("the strategy spent its budget; raise max-operations");
    return answer;
  }

  /// An error in the strategy is none of ours.
  isl::set choose(const GuardProblem &problem, GuardOutcome &outcome) try {
    outcome.seconds = 0;
    Stopwatch watch(outcome.seconds);
    return method.registered->choose(problem);
  } catch (const std::exception &error) {
    if (isl.isQuotaSpent())
      throw QuotaSpent();
    throw BadAnswer(std::string("the strategy threw: ") + error.what());
  }

  void check(const GuardAnswer &answer, const GuardSpec &spec) {
    if (answer.numLoops != spec.numLoops)
      throw BadAnswer("the hull has " + std::to_string(spec.numLoops) +
                      " dimensions, and it has " +
                      std::to_string(answer.numLoops));
    std::optional<std::string> fault;
    if (!prover.getIsl().withinBudget(
            [&] { fault = findFault(answer.guard, spec, prover); }))
      fault = "checking it spent the budget; raise max-operations";
    if (fault)
      throw BadAnswer(*fault);
    checkRange(answer.guard, spec, perfect.loops);
  }

  PerfectNest &perfect;
  const GuardMethod &method;
  IslContext isl;
  Prover prover;
};

} // namespace

bool poly::takeAnswers(PerfectNest &perfect, const GuardMethod &method,
                       Parameters &parameters, uint64_t maxOperations) {
  Examiner examiner(perfect, method, parameters, maxOperations);
  bool isAnyRight = false;
  for (size_t k = 0; k < perfect.blocks.size(); ++k)
    if (!perfect.blocks[k].required.isAlways())
      isAnyRight |=
          examiner.examine(perfect.blocks[k], perfect.guardLog.outcomes[k]);
  return isAnyRight;
}

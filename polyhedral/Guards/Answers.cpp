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
        prover({}, parameters, maxOperations) {
    for (size_t k = 0; k < perfect.blocks.size(); ++k)
      if (!perfect.blocks[k].required.isAlways())
        guarded.push_back(k);
  }

  /// Returns whether an answer was right.
  bool run() {
    if (method.answers)
      findAnswersOfNest();
    if (method.registeredForNests && !guarded.empty())
      askForNest();
    bool isAnyRight = false;
    for (size_t position = 0; position < guarded.size(); ++position)
      isAnyRight |= examine(position);
    return isAnyRight;
  }

private:
  GuardSpec getSpec(size_t position) const {
    return {perfect, perfect.blocks[guarded[position]]};
  }

  bool examine(size_t position) {
    Block &block = perfect.blocks[guarded[position]];
    GuardOutcome &outcome = perfect.guardLog.outcomes[guarded[position]];
    GuardSpec spec = getSpec(position);
    outcome.answer = GuardOutcome::Answer::Rejected;
    try {
      std::optional<GuardAnswer> answer =
          method.answers ? lookUp(position, outcome) : ask(position, outcome);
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

  /// Finds the id under which the file has `spec`.
  void addEntry(const GuardSpec &spec) {
    std::string &id = ids.emplace_back(spec.computeId());
    std::map<unsigned, unsigned> &numbers = renumberings.emplace_back();
    if (method.answers->byId.count(id) > 0)
      return;
    ProblemShape shape = spec.findShape();
    auto alike = method.answers->byShape.find(shape.hash);
    if (alike == method.answers->byShape.end() ||
        alike->second.second.size() != shape.parameters.size())
      return;
    id = alike->second.first;
    for (size_t k = 0; k < shape.parameters.size(); ++k)
      numbers[alike->second.second[k]] = shape.parameters[k];
  }

  GuardAnswer renumber(GuardAnswer answer, size_t position) const {
    const std::map<unsigned, unsigned> &numbers = renumberings[position];
    auto rename = [&](Expr::Kind kind, unsigned number) {
      auto own = numbers.find(number);
      return kind == Expr::Kind::Loop
                 ? Expr::loop(number)
                 : Expr::parameter(own == numbers.end() ? number : own->second);
    };
    answer.guard = answer.guard.rewrite(
        [&](const Expr &expr) { return expr.rewrite(rename); });
    return answer;
  }

  void findAnswersOfNest() {
    for (size_t position = 0; position < guarded.size(); ++position)
      addEntry(getSpec(position));
    auto entry = method.answers->byNest.find(ids);
    if (entry != method.answers->byNest.end())
      answersOfNest = &entry->second;
  }

  std::optional<GuardAnswer> lookUp(size_t position,
                                    GuardOutcome &outcome) const {
    outcome.seconds = 0;
    Stopwatch watch(outcome.seconds);
    if (answersOfNest && (*answersOfNest)[position])
      return renumber(*(*answersOfNest)[position], position);
    auto entry = method.answers->byId.find(ids[position]);
    bool isListed = entry != method.answers->byId.end();
    if (isListed && entry->second)
      return renumber(*entry->second, position);
    outcome.answer = isListed || answersOfNest ? GuardOutcome::Answer::NotAsked
                                               : GuardOutcome::Answer::Missing;
    return std::nullopt;
  }

  GuardProblem pose(size_t position) const {
    GuardSpec spec = getSpec(position);
    isl::space space =
        makeSpace(isl, prover.getParameters().size(), spec.numLoops);
    return {toSet(isl, space, spec.hull),
            toSet(isl, space, spec.hull & spec.required),
            toSet(isl, space, spec.hull & spec.allowed)};
  }

  void spend(const std::function<void()> &work) const {
    if (!isl.withinBudget(work))
      throw BadAnswer("the strategy spent its budget; raise max-operations");
  }

  /// An error in the strategy is none of ours.
  template <typename Strategy, typename Problem>
  auto choose(const Strategy &strategy, const Problem &problem,
              double &seconds) const try {
    Stopwatch watch(seconds);
    return strategy.choose(problem);
  } catch (const std::exception &error) {
    if (isl.isQuotaSpent())
      throw QuotaSpent();
    throw BadAnswer(std::string("the strategy threw: ") + error.what());
  }

  void askForNest() try {
    spend([&] {
      std::vector<GuardProblem> problems;
      problems.reserve(guarded.size());
      for (size_t position = 0; position < guarded.size(); ++position)
        problems.push_back(pose(position));
      setsOfNest = choose(*method.registeredForNests, problems, secondsOfNest);
    });
    if (setsOfNest.size() != guarded.size())
      faultOfNest = "the strategy gave " + std::to_string(setsOfNest.size()) +
                    " answers for " + std::to_string(guarded.size()) +
                    " problems";
  } catch (const BadAnswer &error) {
    faultOfNest = error.what();
  }

  std::optional<GuardAnswer> ask(size_t position, GuardOutcome &outcome) {
    outcome.seconds = secondsOfNest / double(guarded.size());
    if (faultOfNest)
      throw BadAnswer(*faultOfNest);
    std::optional<GuardAnswer> answer;
    spend([&] {
      answer = method.registered
                   ? toAnswer(isl, choose(*method.registered, pose(position),
                                          outcome.seconds))
                   : toAnswer(isl, setsOfNest[position]);
    });
    return answer;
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
  /// The blocks that pose a problem. Positions count these.
  std::vector<size_t> guarded;
  /// For a file: its ids, and our numbers for its parameters where they differ.
  std::vector<std::string> ids;
  std::vector<std::map<unsigned, unsigned>> renumberings;
  const std::vector<std::optional<GuardAnswer>> *answersOfNest = nullptr;
  /// For a strategy that sees the whole nest.
  std::vector<isl::set> setsOfNest;
  std::optional<std::string> faultOfNest;
  double secondsOfNest = 0;
};

} // namespace

bool poly::takeAnswers(PerfectNest &perfect, const GuardMethod &method,
                       Parameters &parameters, uint64_t maxOperations) {
  return Examiner(perfect, method, parameters, maxOperations).run();
}

unsigned poly::countMissingAnswers(const Nests &nests) {
  unsigned count = 0;
  for (const PerfectNest &perfect : nests.nests)
    for (const GuardOutcome &outcome : perfect.guardLog.outcomes)
      count += outcome.answer == GuardOutcome::Answer::Missing;
  return count;
}

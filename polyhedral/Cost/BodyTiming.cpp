#include "polyhedral/Cost/BodyTiming.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Each register that is followed takes a pass over the body.
static constexpr unsigned kMaxRecurrences = 32;
/// How far back an access looks for an earlier one of the same cell.
static constexpr size_t kMaxLookBack = 64;

unsigned poly::countArithmetic(const Expr &expr) {
  unsigned operands = 0, operations = 0;
  bool hasInvariant = expr.constant() != 0;
  for (const Expr::Term &term : expr.terms()) {
    if (term.dividend ? term.dividend->depth() == 0
                      : term.kind == Expr::Kind::Parameter) {
      hasInvariant = true;
      continue;
    }
    ++operands;
    operations += std::abs(term.coefficient) != 1;
    if (term.dividend)
      operations +=
          Machine::kDivisionOperations + countArithmetic(*term.dividend);
  }
  return operands == 0 ? 0 : operations + operands + hasInvariant - 1;
}

/// Whether a single clause of each shows that the two never hold together.
static bool plainlyExclude(const Condition &a, const Condition &b) {
  auto contradict = [](const Constraint &one, const Constraint &other) {
    auto isNegative = [](const Expr &sum) {
      return sum.isConstant() && sum.constant() < 0;
    };
    return isNegative(one.expr + other.expr) ||
           (one.isEquality && isNegative(other.expr - one.expr)) ||
           (other.isEquality && isNegative(one.expr - other.expr));
  };
  for (const Clause &one : a.clauses())
    for (const Clause &other : b.clauses())
      if (one.isNegated || other.isNegated
              ? one.isNegated != other.isNegated &&
                    one.constraints == other.constraints
              : contradict(one.constraints[0], other.constraints[0]))
        return true;
  return false;
}

/// Whether `a` and `b` are equal, perhaps by an equation of `guard`.
static bool plainlyEqual(const Expr &a, const Expr &b, const Condition &guard) {
  return a == b || std::any_of(guard.clauses().begin(), guard.clauses().end(),
                               [&](const Clause &clause) {
                                 return !clause.isNegated &&
                                        clause.constraints[0].isEquality &&
                                        clause.constraints[0] == equal(a, b);
                               });
}

/// Whether `guard` has a stricter test of what the inequality `test` compares.
static bool isSubsumed(const Constraint &test, const Condition &guard) {
  return !test.isEquality &&
         std::any_of(guard.clauses().begin(), guard.clauses().end(),
                     [&](const Clause &clause) {
                       const Constraint &other = clause.constraints[0];
                       if (clause.isNegated)
                         return false;
                       if (other.expr.hasTermsOf(test.expr))
                         return other.isEquality ||
                                other.expr.constant() < test.expr.constant();
                       return other.isEquality &&
                              other.expr.hasTermsOf(-test.expr);
                     });
}

/// For a statement whose operations were not read: one chain from its reads to
/// its writes would be too long, and none too short.
static Datapath guessDatapath(const StatementBody &body) {
  Datapath datapath;
  std::vector<unsigned> reads;
  for (bool writes : {false, true})
    for (unsigned k = 0; k < body.accesses.size(); ++k) {
      if (body.accesses[k].writes != writes)
        continue;
      datapath.steps.push_back(
          {1, k, writes ? reads : std::vector<unsigned>()});
      if (!writes)
        reads.push_back(datapath.steps.size() - 1);
    }
  if (datapath.steps.size() < body.size)
    datapath.steps.push_back({unsigned(body.size - datapath.steps.size())});
  return datapath;
}

namespace {

/// Joins the datapaths of a body's statements into one graph.
class BodyGraph {
public:
  BodyGraph(const Pipeline &pipeline, const Scop &scop, const Machine &machine,
            bool usesSelects)
      : pipeline(pipeline), scop(scop), machine(machine),
        usesSelects(usesSelects) {}

  BodyTiming run() {
    for (part = 0; part < pipeline.body.size(); ++part)
      addPart();
    unsigned numFollowed = 0;
    for (auto &[storage, held] : registers)
      if (pipeline.homes[storage] == Pipeline::Home::IterArgs &&
          held.value != held.onEntry && numFollowed++ < kMaxRecurrences)
        if (std::optional<unsigned> length =
                timing.graph.findLongestPath(held.onEntry, settle(held))) {
          timing.recurrence = std::max(timing.recurrence, *length + 1);
          timing.registers.push_back({held.value, held.onEntry, 0, 1});
        }
    timing.branches = usesSelects ? countBranches() : 0;
    return std::move(timing);
  }

private:
  using Vertex = OperationGraph::Vertex;
  struct Guard {
    const Condition *condition;
    Vertex vertex;
  };
  struct Register {
    Vertex onEntry, value;
    /// If set, `value` holds only under this guard, and `otherwise` elsewhere.
    std::optional<Guard> guard = std::nullopt;
    Vertex otherwise = 0;
  };
  /// An access, with its subscripts in the counters of the pipeline.
  struct Touch {
    unsigned storage;
    std::vector<Expr> subscripts;
    bool writes;
    const Condition *guard;
    /// What is loaded or stored.
    Vertex value;
  };

  /// `length` of the `operations` follow each other.
  Vertex add(unsigned operations, unsigned length, std::vector<Vertex> inputs,
             Unit unit = Unit::Integer) {
    timing.operations += operations;
    return timing.graph.add(length * machine.latencyOf(unit),
                            std::move(inputs));
  }

  unsigned countBranches() const {
    using Guards = std::vector<const Condition *>;
    std::map<std::pair<unsigned, std::vector<Expr>>, Guards> cells;
    for (const Touch &touch : touches)
      if (touch.writes)
        cells[{touch.storage, touch.subscripts}].push_back(touch.guard);
    std::vector<Condition> tests;
    for (const auto &[cell, guards] : cells) {
      // The weakest guard stands for all, as they often cover each other.
      Condition weakest = **std::min_element(
          guards.begin(), guards.end(), [](const auto *a, const auto *b) {
            return a->countConstraints() < b->countConstraints();
          });
      if (std::find(tests.begin(), tests.end(), weakest) == tests.end())
        tests.push_back(std::move(weakest));
    }
    if (tests.size() == 1)
      return 0;
    return tests.size() - std::count(tests.begin(), tests.end(), Condition());
  }

  /// A constraint and its negation share one comparison, which has two
  /// operands.
  Vertex addComparison(const Constraint &constraint) {
    Expr expr = constraint.expr;
    if (!constraint.isEquality)
      expr = std::min(expr, -expr - 1);
    auto [known, isNew] = comparisons.try_emplace(expr);
    if (isNew) {
      unsigned operations = std::max(countArithmetic(expr), 1U);
      known->second = add(operations, operations, {});
    }
    return known->second;
  }

  /// Equal subscripts are computed once, and so is what differs by a constant.
  Vertex addIndex(const Expr &expr) {
    if (auto known = indices.find(expr); known != indices.end())
      return known->second;
    // A compiler for a processor steps a pointer instead.
    if (machine.kind == Machine::Kind::Cpu && !expr.hasDivision())
      return add(0, 0, {});
    Expr varying = shapeOf(expr);
    unsigned own = countArithmetic(expr);
    if (own == 0 || varying == expr)
      return indices[expr] = add(own, own, {});
    Vertex sum = add(1, 1, {addIndex(varying)});
    return indices[expr] = sum;
  }

  std::optional<Guard> addGuard(const Condition &condition) {
    if (condition.isAlways())
      return std::nullopt;
    if (guard && *guard->condition == condition)
      return guard;
    std::vector<Vertex> tests;
    for (const Clause &clause : condition.clauses())
      for (const Constraint &constraint : clause.constraints)
        if (clause.isNegated || !isSubsumed(constraint, condition))
          tests.push_back(addComparison(constraint));
    // One operation joins each further test, and one takes the branch.
    unsigned operations = tests.size(), delay = tests.size() > 1;
    return Guard{&condition, add(operations, delay, std::move(tests))};
  }

  /// The value of `held` in all iterations.
  Vertex settle(Register &held) {
    if (held.guard)
      held.value =
          add(1, usesSelects || !machine.isCgra() ? 1 : Machine::kBranchDelay,
              {held.value, held.otherwise, held.guard->vertex});
    held.guard.reset();
    return held.value;
  }

  Vertex addRegisterAccess(const Access &access, std::vector<Vertex> inputs) {
    auto known = registers.find(*access.storage);
    if (known == registers.end()) {
      Vertex onEntry = add(0, 0, {});
      known =
          registers.emplace(*access.storage, Register{onEntry, onEntry}).first;
    }
    Register &held = known->second;
    bool isUnderSameGuard =
        held.guard && guard &&
        guard->condition->containsAll(*held.guard->condition);
    if (!access.writes)
      return isUnderSameGuard ? held.value : settle(held);
    if (!isUnderSameGuard || !(*guard->condition == *held.guard->condition))
      held.otherwise = settle(held);
    held.guard = guard;
    return held.value = add(0, 0, std::move(inputs));
  }

  /// With selects, a subscript is rewritten where its guard allows that.
  bool isSameCell(const Touch &a, const Touch &b) const {
    return a.storage == b.storage &&
           std::equal(a.subscripts.begin(), a.subscripts.end(),
                      b.subscripts.begin(), b.subscripts.end(),
                      [&](const Expr &one, const Expr &other) {
                        return usesSelects
                                   ? plainlyEqual(one, other, *a.guard) ||
                                         plainlyEqual(one, other, *b.guard)
                                   : one == other;
                      });
  }

  /// The last access of the same cell that may run in the same iteration. With
  /// selects, loads are shared and stores merged whatever their guards.
  const Touch *findEarlier(const Touch &touch) const {
    size_t stop = touches.size() - std::min(touches.size(), kMaxLookBack);
    for (size_t k = touches.size(); k-- > stop;) {
      const Touch &other = touches[k];
      if (!(other.writes || (usesSelects && !touch.writes)) ||
          !isSameCell(touch, other))
        continue;
      if ((usesSelects && touch.writes == other.writes) ||
          !plainlyExclude(*other.guard, *touch.guard))
        return &other;
    }
    return nullptr;
  }

  /// With selects, like work on the same operands in two parts is done once.
  Vertex addArithmetic(const Datapath::Step &step, std::vector<Vertex> inputs) {
    unsigned length = step.operations + (machine.isCgra() ? step.wait : 0);
    for (Unit slow : {Unit::IntegerDivide, Unit::FloatDivide, Unit::SquareRoot,
                      Unit::Function})
      timing.longOperations += step.unit == slow ? machine.latencyOf(slow) : 0;
    if (!usesSelects || inputs.size() < 2)
      return add(step.operations, length, std::move(inputs), step.unit);
    auto [known, isNew] = results.try_emplace(inputs);
    if (isNew || known->second.first == part)
      known->second = {
          part, add(step.operations, length, std::move(inputs), step.unit)};
    return known->second.second;
  }

  Vertex addMemoryAccess(Access access, unsigned operations,
                         std::vector<Vertex> inputs) {
    const Pipeline::Part &own = pipeline.body[part];
    if (guard && (access.writes || !usesSelects))
      inputs.push_back(guard->vertex);
    if (!access.storage)
      return add(operations, operations, std::move(inputs), Unit::Function);
    if (scop.storages[*access.storage].origin == Origin::Progress)
      return add(0, 0, std::move(inputs));

    Touch touch{*access.storage, {}, access.writes, &own.guard, 0};
    bool isKnown = scop.storages[touch.storage].scope.has_value() ||
                   !access.subscripts.empty();
    for (const std::optional<Expr> &subscript : access.subscripts) {
      isKnown &= subscript.has_value();
      if (!subscript)
        continue;
      touch.subscripts.push_back(subscript->substitute(own.statement.counters));
    }
    const Touch *earlier = isKnown ? findEarlier(touch) : nullptr;
    if (earlier && !access.writes && usesSelects &&
        (!earlier->writes || own.guard.containsAll(*earlier->guard)))
      return earlier->value;
    if (earlier)
      touch.subscripts = earlier->subscripts;
    if (earlier && !access.writes)
      inputs.push_back(earlier->value);
    // Two stores become a select and one store.
    if (earlier && access.writes && usesSelects &&
        !earlier->guard->containsAll(own.guard)) {
      inputs.push_back(earlier->value);
      inputs = {add(0, 1, std::move(inputs))};
    }
    Vertex operands = add(0, 0, std::move(inputs));
    inputs = {operands};
    for (const Expr &subscript : touch.subscripts)
      inputs.push_back(addIndex(subscript));
    bool isForwarded = earlier && earlier->writes && !access.writes &&
                       own.guard.containsAll(*earlier->guard);
    // Other compilers than a CGRA's keep such a value in a register.
    bool isInRegister =
        !machine.isCgra() && (isForwarded || isLocalScalar(access, scop));
    Vertex vertex =
        add(operations, isInRegister ? 0 : operations, std::move(inputs),
            access.writes ? Unit::Store : Unit::Load);
    touch.value = access.writes ? operands : vertex;
    if (isKnown)
      touches.push_back(std::move(touch));
    timing.accesses.push_back({part, std::move(access), isForwarded});
    timing.vertices.push_back(vertex);
    return vertex;
  }

  Vertex addAccess(const Datapath::Step &step, Access access,
                   std::vector<Vertex> inputs) {
    using Home = Pipeline::Home;
    Home home = access.storage ? pipeline.homes[*access.storage] : Home::Cell;
    if (home != Home::Cell && home != Home::Array &&
        scop.storages[*access.storage].isRegister)
      return addRegisterAccess(access, std::move(inputs));
    if (home == Home::Array)
      for (unsigned level = scop.enclosing.size();
           level < scop.scopeOf(*access.storage); ++level)
        access.subscripts.emplace_back(Expr::loop(level));
    return addMemoryAccess(std::move(access), std::max(step.operations, 1U),
                           std::move(inputs));
  }

  void addPart() {
    guard = addGuard(pipeline.body[part].guard);
    const StatementBody &body = scop.bodies[pipeline.body[part].statement.id];
    Datapath guessed;
    if (body.datapath.steps.empty())
      guessed = guessDatapath(body);
    std::vector<Vertex> vertices;
    for (const Datapath::Step &step :
         (guessed.steps.empty() ? body.datapath : guessed).steps) {
      std::vector<Vertex> inputs;
      inputs.reserve(step.inputs.size());
      for (unsigned input : step.inputs)
        inputs.push_back(vertices[input]);
      vertices.push_back(
          step.access
              ? addAccess(step, body.accesses[*step.access], std::move(inputs))
              : addArithmetic(step, std::move(inputs)));
    }
  }

  const Pipeline &pipeline;
  const Scop &scop;
  const Machine &machine;
  bool usesSelects;
  BodyTiming timing;
  std::map<Expr, Vertex> comparisons, indices;
  /// For some operands, the last part that combined them, and its result.
  std::map<std::vector<Vertex>, std::pair<unsigned, Vertex>> results;
  std::map<unsigned, Register> registers;
  std::vector<Touch> touches;
  /// The part that is being added, and its guard.
  unsigned part = 0;
  std::optional<Guard> guard;
};

} // namespace

BodyTiming poly::timeBody(const Pipeline &pipeline, const Scop &scop,
                          const Machine &machine, bool usesSelects) {
  return BodyGraph(pipeline, scop, machine, usesSelects).run();
}

bool poly::isLocalScalar(const Access &access, const Scop &scop) {
  return access.storage && scop.storages[*access.storage].scope &&
         std::all_of(access.subscripts.begin(), access.subscripts.end(),
                     [](const std::optional<Expr> &subscript) {
                       return subscript && subscript->isConstant();
                     });
}

std::optional<std::vector<Expr>> poly::getSubscripts(const BodyAccess &own,
                                                     const Pipeline &pipeline) {
  std::vector<Expr> subscripts;
  for (const std::optional<Expr> &subscript : own.access.subscripts) {
    if (!subscript)
      return std::nullopt;
    subscripts.push_back(
        subscript->substitute(pipeline.body[own.part].statement.counters));
  }
  return subscripts;
}

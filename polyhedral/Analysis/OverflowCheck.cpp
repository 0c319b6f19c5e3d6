#include "polyhedral/Analysis/OverflowCheck.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>
#include <cmath>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr int64_t kLargestParameter = int64_t(1) << 62;
static constexpr int64_t kHuge = int64_t(1) << 60, kLargeFactor = 64;
/// How many times the input's largest multiple of a parameter the output may
/// compute. Sizes that are this much below the limit of 64 bits are safe.
static constexpr double kToleratedMagnification = 1 << 12;
/// The rest of the range of 64 bits is left for the other terms of a sum.
static constexpr double kUsableRange = 0.75 * double(INT64_MAX);

static bool hasConstantFrom(int64_t least, const Expr &expr) {
  return std::abs(expr.constant()) >= least ||
         std::any_of(expr.terms().begin(), expr.terms().end(),
                     [&](const Expr::Term &term) {
                       return std::abs(term.coefficient) >= least ||
                              (term.dividend &&
                               hasConstantFrom(least, *term.dividend));
                     });
}

static void collectTests(const std::vector<GuardNode> &body,
                         std::vector<Expr> &exprs) {
  for (const GuardNode &node : body) {
    for (const Constraint &constraint : node.test)
      exprs.push_back(constraint.expr);
    collectTests(node.then, exprs);
    collectTests(node.otherwise, exprs);
  }
}

/// An upper limit of `expr`, which uses no loop; throws if it does not fit.
static int64_t greatestValue(const Expr &expr, const Parameters &parameters) {
  Expr greatest = expr.constant();
  for (const Expr::Term &term : expr.terms()) {
    int64_t sign = term.coefficient > 0 ? 1 : -1, atom = kLargestParameter;
    if (term.kind == Expr::Kind::Mod) {
      atom = term.number;
    } else if (term.dividend) {
      atom = greatestValue(*term.dividend * sign, parameters) / term.number + 1;
    } else if (const auto *derived = parameters.getDefinition(term.number)) {
      atom = INT64_MIN;
      for (const Expr &operand : derived->operands)
        atom = std::max(atom, greatestValue(operand * sign, parameters));
    }
    greatest = greatest + Expr(atom) * std::abs(term.coefficient);
  }
  return greatest.constant();
}

/// Sums wrap back to the right value, so only the whole and each dividend must
/// fit.
static void checkFits(const Expr &expr, const Loops &loops,
                      const Parameters &parameters) {
  for (const Expr::Term &term : expr.terms())
    if (term.dividend)
      checkFits(*term.dividend, loops, parameters);
  for (const Expr &side : {expr, -expr}) {
    std::vector<Expr> limits = upperLimits(side, loops);
    if (limits.empty())
      throw Overflow();
    greatestValue(limits.front(), parameters);
  }
}

namespace {

/// The largest multiple of one parameter that some expressions compute, in a
/// dividend or as a whole.
class Magnification {
public:
  Magnification(unsigned parameter, const Parameters &parameters)
      : parameter(parameter), parameters(parameters) {}

  /// Returns the multiple that `expr` itself may reach.
  double add(const Expr &expr) {
    double sum = 0;
    for (const Expr::Term &term : expr.terms())
      sum += addAtom(term) * std::abs(double(term.coefficient));
    largest = std::max(largest, sum);
    return sum;
  }

  /// The expressions that follow are inside `loop`, as number `level`.
  void enter(const Loop &loop, unsigned level) {
    double reach = 0;
    for (const std::vector<Expr> *side : {&loop.lower, &loop.upper})
      for (const Expr &bound : *side)
        reach = std::max(reach, add(bound));
    counters.resize(level);
    counters.push_back(reach);
  }

  void add(const Node &node, unsigned level) {
    if (node.isLoop())
      enter(node.loop, level++);
    for (const Condition *test : {&node.condition, &node.statement.domain})
      for (const Clause &clause : test->clauses())
        for (const Constraint &constraint : clause.constraints)
          add(constraint.expr);
    for (const Node &child : node.children)
      add(child, level);
  }

  double largest = 1;

private:
  double addAtom(const Expr::Term &term) {
    if (term.dividend) {
      double dividend = add(*term.dividend);
      return term.kind == Expr::Kind::Mod ? 0 : dividend / double(term.number);
    }
    if (term.kind == Expr::Kind::Loop)
      return counters[term.number];
    const Parameters::Derived *derived = parameters.getDefinition(term.number);
    if (!derived)
      return term.number == parameter;
    auto [known, isNew] = derivedParameters.try_emplace(term.number);
    for (size_t k = 0; isNew && k < derived->operands.size(); ++k)
      known->second = std::max(known->second, add(derived->operands[k]));
    return known->second;
  }

  unsigned parameter;
  const Parameters &parameters;
  std::vector<double> counters;
  std::map<int64_t, double> derivedParameters;
};

} // namespace

/// The largest multiple of the parameter that fits, if its size can be told.
static double roomOf(unsigned parameter, const Scop &input) {
  for (const FarParameter &far : input.farParameters)
    if (far.number == parameter)
      return kUsableRange / std::abs(double(far.value));
  return INFINITY;
}

/// isl merges nested divisions, which multiplies all else by the inner divisor.
/// A large step does the same to a normalized counter.
static void checkMagnification(const std::vector<Expr> &exprs,
                               const Loops &loops, const Scop &input,
                               const Parameters &parameters) {
  for (unsigned k = 0; k < parameters.getNumInputs(); ++k) {
    Magnification before(k, parameters), after(k, parameters);
    for (unsigned level = 0; level < loops.size(); ++level)
      after.enter(loops[level], level);
    for (const Expr &expr : exprs)
      after.add(expr);
    double room = roomOf(k, input);
    if (after.largest <= std::min(room, kToleratedMagnification))
      continue;
    for (unsigned level = 0; level < input.enclosing.size(); ++level)
      before.enter(input.enclosing[level], level);
    before.add(input.root, input.enclosing.size());
    if (after.largest > std::clamp(room, before.largest,
                                   kToleratedMagnification * before.largest))
      throw Overflow();
  }
}

void poly::checkOverflow(const PerfectNest &perfect, const Scop &input,
                         const Parameters &parameters) {
  std::vector<Expr> exprs;
  for (const Loop &loop : perfect.loops) {
    exprs.insert(exprs.end(), loop.lower.begin(), loop.lower.end());
    // The counter takes one more step before it is compared.
    for (const Expr &upper : loop.upper)
      exprs.push_back(lastValue(loop, upper).value_or(upper - 1) + loop.step);
  }
  collectTests(perfect.body, exprs);
  for (unsigned k = parameters.getNumInputs(); k < parameters.size(); ++k)
    for (const Expr &operand : parameters.getDefinition(k)->operands)
      exprs.push_back(operand);
  auto hasAnyFrom = [&](int64_t least) {
    return std::any_of(exprs.begin(), exprs.end(), [&](const Expr &expr) {
      return hasConstantFrom(least, expr);
    });
  };
  // Smaller factors would have to multiply up over many loops.
  if (hasAnyFrom(kLargeFactor) || !input.farParameters.empty())
    checkMagnification(exprs, perfect.loops, input, parameters);
  if (hasAnyFrom(kHuge))
    for (const Expr &expr : exprs)
      checkFits(expr, perfect.loops, parameters);
}

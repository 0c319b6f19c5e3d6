#include "polyhedral/Analysis/OverflowCheck.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr int64_t kLargestParameter = int64_t(1) << 62;
/// A far parameter takes nearly all of the range, so those beside it get less.
static constexpr int64_t kOrdinaryParameter = int64_t(1) << 32;
static constexpr int64_t kHuge = int64_t(1) << 60, kLargeFactor = 64;
/// From this size on, the product of two constants may not fit.
static constexpr int64_t kWideConstant = int64_t(1) << 30;
/// A nest with such constants must fit at least for parameters of this size.
static constexpr int64_t kSmallParameter = 64;
/// How many times the input's largest multiple of a parameter the output may
/// compute. Sizes that are this much below the limit of 64 bits are safe.
static constexpr double kToleratedMagnification = 1 << 12;

static void collectTests(const std::vector<GuardNode> &body,
                         std::vector<Expr> &exprs) {
  for (const GuardNode &node : body) {
    for (const Constraint &constraint : node.test)
      exprs.push_back(constraint.expr);
    collectTests(node.then, exprs);
    collectTests(node.otherwise, exprs);
  }
}

namespace {

/// Throws an `Overflow` if an expression may not fit in 64 bits. Each input
/// parameter may have any magnitude up to `usual`. One that is `far` may also
/// take its own value.
struct FitCheck {
  /// Sums wrap back to the right value, so only the whole, each dividend and
  /// each product must fit. MLIR lowers a product with `nsw`.
  void check(const Expr &expr, const Loops &loops) const {
    auto require = [&](const Expr &value) {
      for (const Expr &side : {value, -value})
        findLeast(upperLimits(side, loops), 1);
    };
    for (const Expr::Term &term : expr.terms()) {
      if (term.dividend)
        check(*term.dividend, loops);
      if (std::abs(term.coefficient) > 1)
        require(Expr(term));
    }
    require(expr);
  }

  /// The least upper limit that fits, among those of `exprs` times `sign`.
  int64_t findLeast(const std::vector<Expr> &exprs, int64_t sign) const {
    std::optional<int64_t> least;
    for (const Expr &expr : exprs)
      try {
        least = std::min(least.value_or(INT64_MAX), findLimit(expr * sign));
      } catch (const Overflow &) {
        continue;
      }
    if (!least)
      throw Overflow();
    return *least;
  }

  /// An upper limit of `expr`, which uses no loop; throws if it does not fit.
  int64_t findLimit(const Expr &expr) const {
    Expr greatest = expr.constant();
    for (const Expr::Term &term : expr.terms())
      greatest =
          greatest + Expr(findLimitOfAtom(term)) * std::abs(term.coefficient);
    return greatest.constant();
  }

  /// Of the atom of `term`, negated if its coefficient is negative.
  int64_t findLimitOfAtom(const Expr::Term &term) const {
    int64_t sign = term.coefficient > 0 ? 1 : -1;
    if (term.kind == Expr::Kind::Mod)
      return term.number;
    if (term.dividend)
      return (Expr(findLimit(*term.dividend * sign) / term.number) + 1)
          .constant();
    if (const auto *derived = parameters.getDefinition(term.number)) {
      if (derived->isMaximum != (sign > 0))
        return findLeast(derived->operands, sign);
      int64_t greatest = INT64_MIN;
      for (const Expr &operand : derived->operands)
        greatest = std::max(greatest, findLimit(operand * sign));
      return greatest;
    }
    int64_t greatest = usual;
    for (const FarParameter &one : far)
      if (one.number == term.number)
        greatest = std::max(greatest, (Expr(one.value) * sign).constant());
    return greatest;
  }

  const Parameters &parameters;
  const std::vector<FarParameter> &far;
  int64_t usual;
};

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
    if (after.largest <= kToleratedMagnification)
      continue;
    for (unsigned level = 0; level < input.enclosing.size(); ++level)
      before.enter(input.enclosing[level], level);
    before.add(input.root, input.enclosing.size());
    if (after.largest > kToleratedMagnification * before.largest)
      throw Overflow();
  }
}

static bool hasAnyFrom(int64_t least, const std::vector<Expr> &exprs) {
  return std::any_of(exprs.begin(), exprs.end(), [&](const Expr &expr) {
    return expr.hasConstantFrom(least);
  });
}

/// Checks `exprs` and the statements' original counters, if any has a wide
/// constant. A loop that starts at 2^47 may be fused with one of step 2^32. The
/// second counter is then 2^32 times the difference of two numbers near 2^47,
/// and is computed as two products that overflow.
static void checkWideConstants(const std::vector<Expr> &exprs,
                               const PerfectNest &perfect,
                               const Parameters &parameters) {
  std::vector<const std::vector<Expr> *> lists = {&exprs};
  for (const Block &block : perfect.blocks)
    for (const BandStatement &statement : block.statements)
      lists.push_back(&statement.counters);
  if (std::none_of(lists.begin(), lists.end(), [](const auto *list) {
        return hasAnyFrom(kWideConstant, *list);
      }))
    return;
  for (const std::vector<Expr> *list : lists)
    for (const Expr &expr : *list)
      FitCheck{parameters, {}, kSmallParameter}.check(expr, perfect.loops);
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
  // Smaller factors would have to multiply up over many loops.
  if (hasAnyFrom(kLargeFactor, exprs))
    checkMagnification(exprs, perfect.loops, input, parameters);
  checkWideConstants(exprs, perfect, parameters);
  bool isHuge = hasAnyFrom(kHuge, exprs);
  if (!isHuge && input.farParameters.empty())
    return;
  FitCheck fit{parameters, input.farParameters,
               isHuge ? kLargestParameter : kOrdinaryParameter};
  for (const Expr &expr : exprs)
    fit.check(expr, perfect.loops);
}

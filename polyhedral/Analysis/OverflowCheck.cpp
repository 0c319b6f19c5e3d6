#include "polyhedral/Analysis/OverflowCheck.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr int64_t kLargestParameter = int64_t(1) << 62;
static constexpr int64_t kHuge = int64_t(1) << 60;

static bool hasHugeConstant(const Expr &expr) {
  return std::abs(expr.constant()) >= kHuge ||
         std::any_of(expr.terms().begin(), expr.terms().end(),
                     [](const Expr::Term &term) {
                       return std::abs(term.coefficient) >= kHuge ||
                              (term.dividend &&
                               hasHugeConstant(*term.dividend));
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

void poly::checkOverflow(const PerfectNest &perfect,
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
  if (std::any_of(exprs.begin(), exprs.end(), hasHugeConstant))
    for (const Expr &expr : exprs)
      checkFits(expr, perfect.loops, parameters);
}

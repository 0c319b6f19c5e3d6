#include "polyhedral/Affine/Parameters.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::dropDominated(std::vector<Expr> &exprs, bool forMaximum) {
  // Expressions that differ only in their constant sort next to each other.
  std::sort(exprs.begin(), exprs.end());
  std::vector<Expr> kept;
  for (Expr &expr : exprs)
    if (kept.empty() || !expr.hasTermsOf(kept.back()))
      kept.push_back(std::move(expr));
    else if (forMaximum)
      kept.back() = std::move(expr);
  exprs = std::move(kept);
}

Expr Parameters::maximum(std::vector<Expr> operands) {
  return derive(true, std::move(operands));
}

Expr Parameters::minimum(std::vector<Expr> operands) {
  return derive(false, std::move(operands));
}

Expr Parameters::derive(bool isMaximum, std::vector<Expr> operands) {
  dropDominated(operands, isMaximum);
  return operands.size() == 1 ? operands.front()
                              : add({isMaximum, std::move(operands)});
}

Expr Parameters::add(Derived definition) {
  for (unsigned k = 0; k < derived.size(); ++k)
    if (derived[k].isMaximum == definition.isMaximum &&
        derived[k].operands == definition.operands)
      return Expr::parameter(numInputs + k);
  derived.push_back(std::move(definition));
  return Expr::parameter(size() - 1);
}

std::vector<unsigned>
Parameters::findDerived(const Condition &condition) const {
  std::vector<unsigned> found;
  if (derived.empty() || condition.isAlways())
    return found;
  std::vector<bool> isUsed(size());
  std::function<void(const Expr::Term &)> mark = [&](const Expr::Term &term) {
    if (term.kind == Expr::Kind::Parameter)
      isUsed[term.number] = true;
  };
  condition.forEachVariable(mark);
  for (unsigned position = size(); position-- > numInputs;) {
    if (!isUsed[position])
      continue;
    found.push_back(position);
    for (const Expr &operand : getDefinition(position)->operands)
      operand.forEachVariable(mark);
  }
  return found;
}

Condition Parameters::factsFor(const Condition &condition) const {
  Condition facts;
  for (unsigned position : findDerived(condition)) {
    const Derived &definition = *getDefinition(position);
    for (const Expr &operand : definition.operands)
      facts.add((definition.isMaximum ? atLeast : atMost)(
          Expr::parameter(position), operand));
  }
  return facts;
}

Condition Parameters::casesFor(const Condition &condition) const {
  Condition all;
  for (unsigned position : findDerived(condition)) {
    const Derived &definition = *getDefinition(position);
    std::vector<Constraint> cases;
    cases.reserve(definition.operands.size());
    for (const Expr &operand : definition.operands)
      cases.push_back((definition.isMaximum ? atMost : atLeast)(
          Expr::parameter(position), operand));
    all.add(Clause::anyOf(cases));
  }
  return all;
}

std::vector<int64_t> Parameters::evaluate(std::vector<int64_t> inputs) const {
  std::vector<int64_t> values = std::move(inputs);
  for (const Derived &definition : derived) {
    int64_t best = definition.operands.front().evaluate({}, values);
    for (const Expr &operand : definition.operands) {
      int64_t value = operand.evaluate({}, values);
      best =
          definition.isMaximum ? std::max(best, value) : std::min(best, value);
    }
    values.push_back(best);
  }
  return values;
}

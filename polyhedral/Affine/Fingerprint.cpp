#include "polyhedral/Affine/Fingerprint.h"

using namespace polyperfect::poly;

Fingerprint &Fingerprint::operator<<(int64_t number) {
  constexpr int8_t kEscape = INT8_MIN;
  bool isSmall = number > kEscape && number <= INT8_MAX;
  bytes.push_back(char(isSmall ? number : kEscape));
  if (!isSmall)
    bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
  return *this;
}

Fingerprint &Fingerprint::operator<<(const Expr &expr) {
  *this << expr.constant() << int64_t(expr.terms().size());
  for (const Expr::Term &term : expr.terms()) {
    *this << int64_t(term.kind) << term.number << term.coefficient;
    if (term.dividend)
      *this << *term.dividend;
  }
  return *this;
}

Fingerprint &Fingerprint::operator<<(const Constraint &constraint) {
  return *this << constraint.isEquality << constraint.expr;
}

Fingerprint &Fingerprint::operator<<(const Clause &clause) {
  return *this << clause.isNegated << clause.constraints;
}

Fingerprint &Fingerprint::operator<<(const Condition &condition) {
  return *this << condition.clauses();
}

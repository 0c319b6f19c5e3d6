#include "polyhedral/Fingerprint.h"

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

Fingerprint &Fingerprint::operator<<(const Loop &loop) {
  return *this << loop.lower << loop.upper << loop.step << loop.sources;
}

Fingerprint &Fingerprint::operator<<(const Storage &storage) {
  return *this << int64_t(storage.origin) << storage.isRegister << storage.scope
               << storage.isExpandable;
}

Fingerprint &Fingerprint::operator<<(const Access &access) {
  return *this << access.storage << access.reads << access.writes
               << access.subscripts << access.condition;
}

Fingerprint &Fingerprint::operator<<(const Action &action) {
  return *this << int64_t(action.kind) << action.accesses << action.size;
}

Fingerprint &Fingerprint::operator<<(const Node &node) {
  const Statement &statement = node.statement;
  return *this << int64_t(node.kind) << statement.action << statement.counters
               << statement.domain << int64_t(statement.placement) << node.loop
               << node.condition << node.children;
}

Fingerprint &Fingerprint::operator<<(const Nest &nest) {
  return *this << nest.enclosing << nest.context << nest.numParameters
               << nest.storages << nest.actions << nest.root;
}

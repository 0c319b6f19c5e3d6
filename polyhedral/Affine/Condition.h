#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_CONDITION_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_CONDITION_H

#include "polyhedral/Affine/Expr.h"

namespace polyperfect::poly {

/// `expr >= 0`, or `expr == 0`.
struct Constraint {
  Expr expr;
  bool isEquality = false;

  bool operator==(const Constraint &other) const {
    return isEquality == other.isEquality && expr == other.expr;
  }
};

/// These reduce the constraint: a common factor is divided out, and a division
/// is multiplied out where an inequality says the same.
Constraint atLeast(const Expr &a, const Expr &b);
Constraint equal(const Expr &a, const Expr &b);
inline Constraint atMost(const Expr &a, const Expr &b) { return atLeast(b, a); }
inline Constraint below(const Expr &a, const Expr &b) {
  return atLeast(b - a, 1);
}

/// What one `affine.if` tests: a conjunction, negated for its `else` branch.
struct Clause {
  std::vector<Constraint> constraints;
  bool isNegated = false;

  Clause(Constraint constraint) : constraints{std::move(constraint)} {}
  Clause(std::vector<Constraint> constraints, bool isNegated)
      : constraints(std::move(constraints)), isNegated(isNegated) {}
  static Clause anyOf(const std::vector<Constraint> &inequalities);

  bool holdsAt(const std::vector<int64_t> &loops,
               const std::vector<int64_t> &parameters) const;

  Clause operator!() const;
  bool operator==(const Clause &other) const {
    return isNegated == other.isNegated && constraints == other.constraints;
  }
};

/// A conjunction of clauses. It is kept so that a clause is either one
/// constraint, or the negation of what no single constraint can negate.
class Condition {
public:
  Condition() = default;
  Condition(const Clause &clause) { add(clause); }
  Condition(const Constraint &constraint) { add(constraint); }
  static Condition never() { return Constraint{-1}; }

  void add(const Constraint &constraint);
  void add(const Clause &clause);
  void add(const Condition &other);
  Condition operator&(const Condition &other) const &;
  Condition operator&(const Condition &other) && {
    add(other);
    return std::move(*this);
  }
  /// This condition without its clause at `position`.
  Condition without(size_t position) const;

  const std::vector<Clause> &clauses() const { return all; }
  /// Whether it is plainly true, or plainly false; a `Prover` knows more.
  bool isAlways() const { return all.empty(); }
  bool isNever() const;
  bool contains(const Clause &clause) const;
  bool containsAll(const Condition &other) const;
  unsigned depth() const;
  /// Calls `visit` on each loop and parameter, each time that it occurs.
  void
  forEachVariable(const std::function<void(const Expr::Term &)> &visit) const;
  unsigned countConstraints() const;
  unsigned countDivisions() const;

  Condition rewrite(const std::function<Expr(const Expr &)> &change) const;
  Condition substitute(const std::vector<Expr> &loops) const;
  bool holdsAt(const std::vector<int64_t> &loops,
               const std::vector<int64_t> &parameters) const;

  bool operator==(const Condition &other) const { return all == other.all; }
  /// In isl's syntax; see `Expr::str`.
  std::string str() const;

private:
  std::vector<Clause> all;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_CONDITION_H

#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_LINEARSYSTEM_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_LINEARSYSTEM_H

#include "polyhedral/Affine/Condition.h"

namespace polyperfect::poly {

/// Constraints as matrix rows over the columns `constant, variables,
/// quotients`. Each division is a quotient that two inequalities pin down.
struct LinearSystem {
  struct Variable {
    Expr::Kind kind;
    unsigned position;
  };

  /// The variables that occur follow those of `first`. Throws `Overflow`.
  explicit LinearSystem(const std::vector<const Constraint *> &constraints,
                        std::vector<Variable> first = {});

  std::vector<Variable> variables;
  size_t width = 0;
  /// Row after row.
  std::vector<int64_t> equalities, inequalities;

private:
  void addColumns(const Expr &expr);
  size_t findVariable(const Expr::Term &variable) const;
  size_t findQuotient(const Expr::Term &division) const;
  int64_t *addRow(std::vector<int64_t> &rows) const;
  void accumulate(const Expr &expr, int64_t factor, int64_t *row) const;
  void defineQuotient(size_t number);

  std::vector<const Expr::Term *> quotients;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_LINEARSYSTEM_H

#include "polyhedral/Affine/LinearSystem.h"

using namespace polyperfect::poly;

LinearSystem::LinearSystem(const std::vector<const Constraint *> &constraints,
                           std::vector<Variable> first)
    : variables(std::move(first)) {
  variables.reserve(constraints.size() + 2);
  for (const Constraint *constraint : constraints)
    addColumns(constraint->expr);
  width = 1 + variables.size() + quotients.size();
  inequalities.reserve(width * (2 * (constraints.size() + quotients.size())));
  for (size_t k = 0; k < quotients.size(); ++k)
    defineQuotient(k);
  for (const Constraint *constraint : constraints)
    accumulate(constraint->expr, 1,
               addRow(constraint->isEquality ? equalities : inequalities));
}

void LinearSystem::addColumns(const Expr &expr) {
  for (const Expr::Term &term : expr.terms()) {
    if (term.dividend) {
      addColumns(*term.dividend);
      if (findQuotient(term) == quotients.size())
        quotients.push_back(&term);
    } else if (findVariable(term) == variables.size()) {
      variables.push_back({term.kind, unsigned(term.number)});
    }
  }
}

size_t LinearSystem::findVariable(const Expr::Term &variable) const {
  size_t k = 0;
  while (k < variables.size() && (variables[k].position != variable.number ||
                                  variables[k].kind != variable.kind))
    ++k;
  return k;
}

size_t LinearSystem::findQuotient(const Expr::Term &division) const {
  size_t k = 0;
  while (k < quotients.size() &&
         (quotients[k]->number != division.number ||
          *quotients[k]->dividend != *division.dividend))
    ++k;
  return k;
}

int64_t *LinearSystem::addRow(std::vector<int64_t> &rows) const {
  rows.resize(rows.size() + width);
  return &rows[rows.size() - width];
}

void LinearSystem::accumulate(const Expr &expr, int64_t factor,
                              int64_t *row) const {
  row[0] = addProduct(row[0], expr.constant(), factor);
  for (const Expr::Term &term : expr.terms()) {
    int64_t scale = addProduct(0, term.coefficient, factor);
    size_t column = 1 + (term.dividend ? variables.size() + findQuotient(term)
                                       : findVariable(term));
    bool isMod = term.kind == Expr::Kind::Mod;
    if (isMod)
      accumulate(*term.dividend, scale, row);
    row[column] = addProduct(row[column], scale, isMod ? -term.number : 1);
  }
}

/// `0 <= dividend - divisor * quotient < divisor`
void LinearSystem::defineQuotient(size_t number) {
  const Expr::Term &division = *quotients[number];
  for (int64_t sign : {1, -1}) {
    int64_t *row = addRow(inequalities);
    row[0] = sign > 0 ? 0 : division.number - 1;
    row[1 + variables.size() + number] = -sign * division.number;
    accumulate(*division.dividend, sign, row);
  }
}

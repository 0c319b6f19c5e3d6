#include "polyhedral/Isl/IslSets.h"

#include <isl/mat.h>

#include <algorithm>
#include <climits>

using namespace polyperfect::poly;

static size_t positionIn(const std::vector<Expr::Term> &variables,
                         const Expr::Term &variable) {
  auto isSame = [&](const Expr::Term &other) {
    return other.kind == variable.kind && other.number == variable.number;
  };
  return std::find_if(variables.begin(), variables.end(), isSame) -
         variables.begin();
}

namespace {

/// Constraints as matrix rows over the columns `constant, variables,
/// quotients`. Each division is a quotient that two inequalities pin down.
class ConstraintRows {
public:
  /// `variables` holds one term for each column, in order.
  explicit ConstraintRows(std::vector<Expr::Term> variables)
      : variables(std::move(variables)),
        firstQuotient(1 + this->variables.size()) {}

  void add(const Constraint &constraint) {
    Row row;
    accumulate(constraint.expr, 1, row);
    (constraint.isEquality ? equalities : inequalities)
        .push_back(std::move(row));
  }

  isl_basic_set *build(isl_space *space) const {
    isl_ctx *context = isl_space_get_ctx(space);
    return isl_basic_set_from_constraint_matrices(
        space, toMatrix(context, equalities), toMatrix(context, inequalities),
        isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
  }

private:
  using Row = std::vector<int64_t>;

  void addTo(Row &row, size_t column, int64_t value, int64_t factor) const {
    if (row.size() <= column)
      row.resize(firstQuotient + quotients.size());
    row[column] = (Expr(value) * factor + row[column]).constant();
  }

  void accumulate(const Expr &expr, int64_t factor, Row &row) {
    addTo(row, 0, expr.constant(), factor);
    for (const Expr::Term &term : expr.terms()) {
      if (term.isVariable()) {
        addTo(row, 1 + positionIn(variables, term), term.coefficient, factor);
      } else if (term.kind == Expr::Kind::FloorDiv) {
        addTo(row, quotientColumn(term), term.coefficient, factor);
      } else {
        int64_t scale = (Expr(term.coefficient) * factor).constant();
        accumulate(*term.dividend, scale, row);
        addTo(row, quotientColumn(term), -term.number, scale);
      }
    }
  }

  size_t quotientColumn(const Expr::Term &division) {
    for (size_t k = 0; k < quotients.size(); ++k)
      if (quotients[k]->number == division.number &&
          *quotients[k]->dividend == *division.dividend)
        return firstQuotient + k;
    Row remainder, slack;
    accumulate(*division.dividend, 1, remainder);
    accumulate(*division.dividend, -1, slack);
    size_t column = firstQuotient + quotients.size();
    quotients.push_back(&division);
    addTo(remainder, column, division.number, -1);
    addTo(slack, column, division.number, 1);
    addTo(slack, 0, division.number - 1, 1);
    inequalities.push_back(std::move(remainder));
    inequalities.push_back(std::move(slack));
    return column;
  }

  isl_mat *toMatrix(isl_ctx *context, const std::vector<Row> &rows) const {
    int width = int(firstQuotient + quotients.size());
    isl_mat *matrix = isl_mat_alloc(context, rows.size(), width);
    for (int r = 0; r < int(rows.size()); ++r)
      for (int c = 0; c < width; ++c) {
        int64_t value = c < int(rows[r].size()) ? rows[r][c] : 0;
        matrix = value >= INT_MIN && value <= INT_MAX
                     ? isl_mat_set_element_si(matrix, r, c, int(value))
                     : isl_mat_set_element_val(
                           matrix, r, c, isl_val_int_from_si(context, value));
      }
    return matrix;
  }

  std::vector<Expr::Term> variables;
  size_t firstQuotient;
  std::vector<const Expr::Term *> quotients;
  std::vector<Row> equalities, inequalities;
};

} // namespace

isl::space polyperfect::poly::makeSpace(const IslContext &isl,
                                        unsigned numParameters,
                                        unsigned numLoops) {
  isl_space *space =
      isl_space_set_alloc(isl.get().get(), numParameters, numLoops);
  for (unsigned k = 0; k < numParameters; ++k)
    space = isl_space_set_dim_name(space, isl_dim_param, k,
                                   Expr::parameter(k).str().c_str());
  return isl.manage(space);
}

isl::basic_set polyperfect::poly::toBasicSet(
    const IslContext &isl, const isl::space &space,
    const std::vector<const Constraint *> &constraints) {
  std::vector<Expr::Term> variables;
  for (auto [kind, type] : {std::pair(Expr::Kind::Parameter, isl_dim_param),
                            std::pair(Expr::Kind::Loop, isl_dim_set)})
    for (int k = 0; k < isl_space_dim(space.get(), type); ++k)
      variables.push_back({kind, k, nullptr, 1});
  isl.charge(constraints.size() * (constraints.size() + variables.size()) / 8);
  ConstraintRows rows(std::move(variables));
  for (const Constraint *constraint : constraints)
    rows.add(*constraint);
  return isl.manage(rows.build(space.copy()));
}

isl::basic_set polyperfect::poly::toAnonymousSet(
    const IslContext &isl, const std::vector<const Constraint *> &constraints) {
  std::vector<Expr::Term> variables;
  std::function<void(const Expr::Term &)> note = [&](const Expr::Term &term) {
    if (positionIn(variables, term) == variables.size())
      variables.push_back(term);
  };
  for (const Constraint *constraint : constraints)
    constraint->expr.forEachVariable(note);
  isl::space space = makeSpace(isl, 0, variables.size());
  ConstraintRows rows(std::move(variables));
  for (const Constraint *constraint : constraints)
    rows.add(*constraint);
  return isl.manage(rows.build(space.release()));
}

std::vector<Constraint> polyperfect::poly::alternatives(const Clause &clause) {
  std::vector<Constraint> result;
  for (const Constraint &constraint : clause.constraints) {
    result.push_back(below(constraint.expr, 0));
    if (constraint.isEquality)
      result.push_back(atLeast(constraint.expr, 1));
  }
  return result;
}

namespace {

/// Builds a set piece by piece. isl's own union and intersection would solve a
/// linear program for each constraint of each piece.
class Pieces {
public:
  Pieces(const IslContext &isl, const isl::space &space,
         const Condition &condition)
      : isl(isl), space(space), all(isl::set::empty(space)) {
    double count = 1;
    for (const Clause &clause : condition.clauses()) {
      if (!clause.isNegated) {
        convex.push_back(&clause.constraints.front());
        continue;
      }
      negations.push_back(&clause);
      count *= double(alternatives(clause).size());
    }
    dropsEmpty = count > kMaxUntestedPieces;
  }

  isl::set build() {
    addFrom(0);
    return all;
  }

private:
  static constexpr double kMaxUntestedPieces = 256;

  /// `not (a and b)` is `not a`, or `a and not b`, so the pieces are disjoint.
  void addFrom(size_t position) {
    if (dropsEmpty) {
      isl.chargeSolving(convex.size());
      if (toAnonymousSet(isl, convex).is_empty())
        return;
    }
    if (position == negations.size()) {
      isl::set piece = toBasicSet(isl, space, convex);
      all = isl.manage(isl_set_union_disjoint(all.release(), piece.release()));
      return;
    }
    size_t size = convex.size();
    for (const Constraint &constraint : negations[position]->constraints) {
      for (const Constraint &opposite : alternatives(constraint)) {
        convex.push_back(&opposite);
        addFrom(position + 1);
        convex.pop_back();
      }
      convex.push_back(&constraint);
    }
    convex.resize(size);
  }

  const IslContext &isl;
  const isl::space &space;
  isl::set all;
  std::vector<const Constraint *> convex;
  std::vector<const Clause *> negations;
  bool dropsEmpty;
};

} // namespace

isl::set polyperfect::poly::toSet(const IslContext &isl,
                                  const isl::space &space,
                                  const Condition &condition) {
  return Pieces(isl, space, condition).build();
}

isl::set polyperfect::poly::restrictTo(const IslContext &isl,
                                       const isl::set &set,
                                       const Condition &condition) {
  return condition.isAlways()
             ? set
             : set.intersect(toSet(isl, set.space(), condition));
}

isl::aff polyperfect::poly::toAff(const IslContext &isl,
                                  const isl::space &space, const Expr &expr) {
  auto number = [&](int64_t value) { return isl::val(isl.get(), value); };
  isl::aff sum = isl::aff::zero_on_domain(space).add_constant(expr.constant());
  for (const Expr::Term &term : expr.terms()) {
    isl::aff atom;
    if (term.isVariable())
      atom = isl.manage(isl_aff_var_on_domain(
          isl_local_space_from_space(space.copy()),
          term.kind == Expr::Kind::Loop ? isl_dim_set : isl_dim_param,
          term.number));
    else
      atom = toAff(isl, space, *term.dividend);
    if (term.kind == Expr::Kind::FloorDiv)
      atom = atom.scale_down(number(term.number)).floor();
    else if (term.kind == Expr::Kind::Mod)
      atom = atom.mod(number(term.number));
    sum = sum.add(atom.scale(number(term.coefficient)));
  }
  return sum;
}

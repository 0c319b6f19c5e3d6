#include "polyhedral/Isl/IslSets.h"

#include "polyhedral/Affine/Elimination.h"

#include <isl/mat.h>

#include <algorithm>
#include <climits>

using namespace polyperfect::poly;

static isl_mat *toMatrix(isl_ctx *context, const std::vector<int64_t> &rows,
                         size_t width) {
  isl_mat *matrix = isl_mat_alloc(context, rows.size() / width, width);
  for (size_t at = 0; at < rows.size(); ++at) {
    int row = int(at / width), column = int(at % width);
    int64_t value = rows[at];
    matrix = value >= INT_MIN && value <= INT_MAX
                 ? isl_mat_set_element_si(matrix, row, column, int(value))
                 : isl_mat_set_element_val(matrix, row, column,
                                           isl_val_int_from_si(context, value));
  }
  return matrix;
}

static isl::basic_set fromRows(const IslContext &isl, const isl::space &space,
                               const LinearSystem &system) {
  isl_ctx *context = isl.get().get();
  return isl.manage(isl_basic_set_from_constraint_matrices(
      space.copy(), toMatrix(context, system.equalities, system.width),
      toMatrix(context, system.inequalities, system.width), isl_dim_cst,
      isl_dim_param, isl_dim_set, isl_dim_div));
}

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
  std::vector<LinearSystem::Variable> variables;
  for (auto [kind, type] : {std::pair(Expr::Kind::Parameter, isl_dim_param),
                            std::pair(Expr::Kind::Loop, isl_dim_set)})
    for (int k = 0; k < isl_space_dim(space.get(), type); ++k)
      variables.push_back({kind, unsigned(k)});
  size_t numVariables = variables.size();
  isl.charge(constraints.size() * (constraints.size() + numVariables) / 8);
  LinearSystem system(constraints, std::move(variables));
  if (system.variables.size() != numVariables)
    throw InternalError("a constraint has a variable that its space lacks");
  return fromRows(isl, space, system);
}

isl::basic_set polyperfect::poly::toAnonymousSet(const IslContext &isl,
                                                 const LinearSystem &system) {
  return fromRows(isl, makeSpace(isl, 0, system.variables.size()), system);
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
      if (eliminate(LinearSystem(convex)).feasibility == Feasibility::Empty)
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

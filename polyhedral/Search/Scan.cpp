#include "polyhedral/Search/Scan.h"

#include "polyhedral/Analysis/ParametricBounds.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// Each elimination may square the constraints.
static constexpr size_t kMaxProjectedClauses = 48;

/// What `condition` implies of the counters before `level`, its innermost.
static Condition projectOut(const Condition &condition, unsigned level) {
  Condition rest;
  for (const Clause &clause : condition.clauses())
    if (!clause.isNegated && clause.constraints.front().expr.depth() <= level)
      rest.add(clause);
  Loop range = boundsIn(condition, level);
  dropDominated(range.lower, /*forMaximum=*/true);
  dropDominated(range.upper, /*forMaximum=*/false);
  Clause exists = runs(range);
  for (const Constraint &constraint : exists.constraints)
    if (!constraint.expr.hasDivision() && !plainlyImplies(rest, constraint))
      rest.add(constraint);
  return rest;
}

namespace {

class Scanner {
public:
  Scanner(const std::vector<StatementInstances> &instanceSets, Loops enclosing,
          Prover &prover)
      : instanceSets(instanceSets), base(enclosing.size()),
        loops(std::move(enclosing)), prover(prover) {}

  bool place(const Candidates &orders, std::vector<const Row *> &rows) {
    return std::all_of(orders.begin(), orders.end(),
                       [&](const Candidate &order) {
                         if (order.row.empty())
                           return placeStatement(order.statement, rows);
                         rows.push_back(&order.row);
                         bool isPlaced = base + rows.size() < kMaxDepth &&
                                         place(order.body, rows);
                         rows.pop_back();
                         return isPlaced;
                       });
  }

  std::optional<std::vector<Node>> write(const Candidates &orders,
                                         const Condition &known) {
    std::vector<Node> nodes;
    for (const Candidate &order : orders) {
      if (order.row.empty()) {
        addStatement(placed.at(order.statement).statement, known, nodes);
        continue;
      }
      Loop loop;
      for (auto side : {&Loop::lower, &Loop::upper}) {
        loop.*side = findBounds(order.row, side, known);
        if ((loop.*side).empty())
          return std::nullopt;
      }
      Condition inside = known & iterationsOf(loop, loops.size());
      loops.push_back(loop);
      std::optional<std::vector<Node>> body = write(order.body, inside);
      loops.pop_back();
      if (!body)
        return std::nullopt;
      nodes.emplace_back(std::move(loop), std::move(*body));
    }
    return nodes;
  }

private:
  struct Placed {
    /// With its whole domain.
    Statement statement;
    /// For each new loop, what that implies of the counters down to it.
    std::vector<Condition> projections;
  };

  /// The input's counters are unknowns, in the places of a second instance.
  bool placeStatement(unsigned position, const std::vector<const Row *> &rows) {
    const StatementInstances &input = instanceSets[position];
    std::vector<Expr> counters = loopCounters(base);
    for (unsigned level = base; level < input.depth; ++level)
      counters.push_back(Dependences::second(level));
    std::vector<unsigned> unsolved;
    for (unsigned k = 0; k < rows.size(); ++k)
      if (!solve(rows[k]->at(position).substitute(counters) -
                     Expr::loop(base + k),
                 counters))
        unsolved.push_back(k);
    if (std::any_of(counters.begin(), counters.end(),
                    [](const Expr &one) { return one.depth() > kMaxDepth; }))
      return false;

    Placed own{
        {input.statement->id, counters, input.domain.substitute(counters)}, {}};
    Condition &domain = own.statement.domain;
    if (domain.countDivisions() > 0)
      return false;
    for (unsigned k : unsolved) {
      Expr value = rows[k]->at(position).substitute(counters),
           counter = Expr::loop(base + k);
      domain.add(
          Clause({atLeast(counter, value), atMost(counter, value)}, false));
    }
    own.projections.assign(rows.size(), domain);
    for (size_t k = rows.size(); k-- > 1;) {
      own.projections[k - 1] = projectOut(own.projections[k], base + k);
      prover.getIsl().charge(own.projections[k - 1].clauses().size());
      if (own.projections[k - 1].clauses().size() > kMaxProjectedClauses)
        return false;
    }
    placed.emplace(position, std::move(own));
    return true;
  }

  /// Solves `zero = 0` for its innermost unknown, and puts that in `counters`.
  static bool solve(const Expr &zero, std::vector<Expr> &counters) {
    unsigned unknown = zero.depth() - 1;
    if (zero.hasDivision() || unknown < kMaxDepth)
      return false;
    for (int64_t sign : {1, -1}) {
      Expr value = Expr::loop(unknown) - zero * sign;
      if (value.usesLoop(unknown))
        continue;
      for (Expr &counter : counters)
        counter = counter.rewrite([&](Expr::Kind kind, unsigned position) {
          if (kind == Expr::Kind::Parameter)
            return Expr::parameter(position);
          return position == unknown ? value : Expr::loop(position);
        });
      return true;
    }
    return false;
  }

  void addStatement(Statement statement, const Condition &known,
                    std::vector<Node> &nodes) {
    Condition &domain = statement.domain;
    // Two opposite inequalities tell the cost model less than an equation.
    Condition joined;
    for (const Clause &clause : domain.clauses())
      if (const Constraint &own = clause.constraints.front();
          !clause.isNegated && !own.isEquality &&
          domain.contains(Constraint{-own.expr}))
        joined.add(equal(own.expr, 0));
      else
        joined.add(clause);
    domain = std::move(joined);
    dropPlainlyImplied(domain, known);
    for (size_t k = domain.clauses().size(); k-- > 0;)
      if (Condition rest = domain.without(k);
          prover.implies(known & rest, domain.clauses()[k]))
        domain = std::move(rest);
    nodes.emplace_back(std::move(statement));
  }

  /// Those that hold for all statements of `row`; none if one has no bound.
  std::vector<Expr> findBounds(const Row &row, std::vector<Expr> Loop::*side,
                               const Condition &known) {
    unsigned level = loops.size();
    bool isLower = side == &Loop::lower;
    std::vector<BoundRequirement> needs;
    std::vector<const Condition *> domains;
    for (const auto &entry : row) {
      domains.push_back(&placed.at(entry.first).projections[level - base]);
      needs.push_back({boundsIn(*domains.back(), level).*side, &loops});
      dropSlackBounds(needs.back().values, /*forMaximum=*/isLower, known,
                      prover);
      if (needs.back().values.empty())
        return {};
    }
    std::vector<Expr> tried, common;
    for (const BoundRequirement &need : needs)
      for (const Expr &bound : need.values) {
        if (std::find(tried.begin(), tried.end(), bound) != tried.end())
          continue;
        tried.push_back(bound);
        Constraint holds =
            (isLower ? atLeast : below)(Expr::loop(level), bound);
        if (std::all_of(domains.begin(), domains.end(),
                        [&](const Condition *domain) {
                          return plainlyImplies(*domain, holds) ||
                                 prover.implies(known & *domain, holds);
                        }))
          common.push_back(bound);
      }
    dropSlackBounds(common, /*forMaximum=*/isLower, known, prover);
    if (!common.empty())
      return common;
    // The statement with the most counters runs through this loop.
    size_t deepest = 0, k = 0;
    unsigned depth = 0;
    for (const auto &entry : row) {
      if (instanceSets[entry.first].depth > depth)
        std::tie(deepest, depth) =
            std::pair(k, instanceSets[entry.first].depth);
      ++k;
    }
    const Expr &shape = needs[deepest].values.front();
    return {isLower ? parametricLowerBound(shape, needs, known, prover)
                    : parametricUpperBound(shape, needs, known, prover)};
  }

  const std::vector<StatementInstances> &instanceSets;
  unsigned base;
  Loops loops;
  Prover &prover;
  std::map<unsigned, Placed> placed;
};

} // namespace

std::optional<std::vector<Node>>
poly::scan(const Candidates &orders,
           const std::vector<StatementInstances> &instanceSets,
           const Loops &enclosing, Prover &prover) {
  Scanner scanner(instanceSets, enclosing, prover);
  std::vector<const Row *> rows;
  if (!scanner.place(orders, rows))
    return std::nullopt;
  return scanner.write(orders, iterationsOf(enclosing));
}

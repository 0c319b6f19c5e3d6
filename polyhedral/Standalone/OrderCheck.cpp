#include "polyhedral/Standalone/OrderCheck.h"

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Standalone/Timetable.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

using TimeRow = Timetable::Row;
using TimeRows = std::vector<const TimeRow *>;

/// Whether `coordinate` uses no loop from `depth` on.
bool isFixedBy(const Timetable::Coordinate &coordinate, unsigned depth) {
  return std::all_of(
      coordinate.begin(), coordinate.end(), [&](const Timetable::Case &one) {
        return one.where.depth() <= depth && one.value.depth() <= depth;
      });
}

/// Two instances that agree in the old tree's first `depth` members. The second
/// one's other loops are numbered from `numLoops` higher.
class InstancePair {
public:
  InstancePair(const TimeRow &first, const TimeRow &second, unsigned depth,
               unsigned numLoops, Prover &prover)
      : first(first), second(second), depth(depth),
        renamed(loopCounters(depth)), prover(prover) {
    for (unsigned k = depth; k < numLoops; ++k)
      renamed.push_back(Expr::loop(numLoops + k));
    prover.getIsl().charge(numLoops + first.instances.clauses().size() +
                           second.instances.clauses().size());
  }

  /// Whether, given `known`, the first `length` coordinates of the new time put
  /// the first instance before the second.
  bool isOrdered(Condition known, size_t length = SIZE_MAX) {
    known.add(first.instances & second.instances.substitute(renamed));
    length = std::min({length, first.newTime.size(), second.newTime.size()});
    for (size_t k = 0; k < length; ++k) {
      if (first.newTime[k] == second.newTime[k] &&
          isFixedBy(first.newTime[k], depth))
        continue;
      Timetable::Coordinate tie;
      for (const auto &[where, distance] : distances(k)) {
        if (Condition ahead = atLeast(distance, 1);
            ahead.isAlways() ||
            (!ahead.isNever() && plainlyImplies(known, ahead.clauses()[0])))
          continue;
        if (Condition behind = where & below(distance, 0);
            !behind.isNever() && canTie(known & behind, 0))
          return false;
        if (Condition level = where & equal(distance, 0); !level.isNever())
          tie.push_back({std::move(level), 0});
      }
      if (tie.empty())
        return true;
      ties.push_back(std::move(tie));
    }
    return !canTie(known, 0);
  }

private:
  /// The second instance's coordinate `k`, less the first one's.
  Timetable::Coordinate distances(size_t k) const {
    Timetable::Coordinate cases;
    for (const Timetable::Case &to : second.newTime[k]) {
      Condition where = to.where.substitute(renamed);
      Expr value = to.value.substitute(renamed);
      for (const Timetable::Case &from : first.newTime[k]) {
        prover.getIsl().charge(8 + where.clauses().size());
        cases.push_back({from.where & where, value - from.value});
      }
    }
    return cases;
  }

  /// Whether `known` may hold with all ties from `next` on. Most questions are
  /// settled before the first tie, so their cases seldom multiply.
  bool canTie(const Condition &known, size_t next) {
    if (prover.isEmpty(known))
      return false;
    return next == ties.size() ||
           std::any_of(ties[next].begin(), ties[next].end(),
                       [&](const Timetable::Case &tie) {
                         return canTie(known & tie.where, next + 1);
                       });
  }

  const TimeRow &first, &second;
  unsigned depth;
  std::vector<Expr> renamed;
  Prover &prover;
  /// For each coordinate so far, the cases in which the two agree.
  std::vector<Timetable::Coordinate> ties;
};

/// Follows the old tree. In each function, `rows` are those that share their
/// first `step` steps, of which `depth` are band members.
class OrderProof {
public:
  OrderProof(const Timetable &table, uint64_t maxOperations)
      : numLoops(table.numLoops), parameters(table.numParameters),
        prover({}, parameters, maxOperations) {}

  const IslContext &getIsl() const { return prover.getIsl(); }

  bool keepsNode(const TimeRows &rows, size_t step, unsigned depth) {
    if (rows.empty() || step == rows.front()->oldPath.size())
      return true;
    if (!rows.front()->oldPath[step])
      return keepsMember(rows, depth) && keepsNode(rows, step + 1, depth + 1);
    std::vector<TimeRows> children;
    for (const TimeRow *row : rows) {
      if (children.empty() ||
          children.back().front()->oldPath[step] != row->oldPath[step])
        children.emplace_back();
      if (!followsAll(children, *row, depth))
        return false;
      children.back().push_back(row);
    }
    return std::all_of(children.begin(), children.end(),
                       [&](const TimeRows &child) {
                         return keepsNode(child, step + 1, depth);
                       });
  }

private:
  /// Whether `row`, of the last of `children`, runs after the others. They are
  /// in order already, so one that runs whenever `row` does ends the search.
  bool followsAll(const std::vector<TimeRows> &children, const TimeRow &row,
                  unsigned depth) {
    for (size_t k = children.size() - 1; k-- > 0;) {
      for (const TimeRow *earlier : children[k])
        if (!InstancePair(*earlier, row, depth, numLoops, prover).isOrdered({}))
          return false;
      if (k > 0 && std::any_of(children[k].begin(), children[k].end(),
                               [&](const TimeRow *earlier) {
                                 return runsWhenever(*earlier, row);
                               }))
        break;
    }
    return true;
  }

  bool runsWhenever(const TimeRow &row, const TimeRow &other) {
    const std::vector<Clause> &goals = row.instances.clauses();
    return std::all_of(goals.begin(), goals.end(), [&](const Clause &goal) {
      return prover.implies(other.instances, goal);
    });
  }

  /// The first new coordinate that moves with the member mostly decides alone,
  /// and up to there many rows look alike.
  bool keepsMember(const TimeRows &rows, unsigned depth) {
    size_t length = 1;
    while (std::all_of(rows.begin(), rows.end(), [&](const TimeRow *row) {
      return length < row->newTime.size() &&
             isFixedBy(row->newTime[length - 1], depth);
    }))
      ++length;
    return keepsMember(rows, depth, length) ||
           keepsMember(rows, depth, SIZE_MAX);
  }

  bool keepsMember(const TimeRows &rows, unsigned depth, size_t length) {
    auto endOf = [&](const TimeRow *row) {
      return row->newTime.begin() +
             ptrdiff_t(std::min(length, row->newTime.size()));
    };
    TimeRows distinct;
    for (const TimeRow *row : rows) {
      prover.getIsl().charge(distinct.size());
      if (std::none_of(distinct.begin(), distinct.end(), [&](auto *other) {
            return row->instances == other->instances &&
                   std::equal(row->newTime.begin(), endOf(row),
                              other->newTime.begin(), endOf(other));
          }))
        distinct.push_back(row);
    }
    Constraint isLater = below(Expr::loop(depth), Expr::loop(numLoops + depth));
    for (const TimeRow *first : distinct)
      for (const TimeRow *second : distinct)
        if (!InstancePair(*first, *second, depth, numLoops, prover)
                 .isOrdered(isLater, length))
          return false;
    return true;
  }

  unsigned numLoops;
  Parameters parameters;
  Prover prover;
};

} // namespace

bool poly::hasSameOrder(const IslContext &isl, const isl::schedule &before,
                        const isl::schedule &after, const isl::set &context) {
  std::optional<Timetable> table = makeTimetable(isl, before, after, context);
  if (!table)
    return false;
  TimeRows rows;
  for (const TimeRow &row : table->rows)
    rows.push_back(&row);
  uint64_t quota = isl_ctx_get_max_operations(isl.get().get());
  OrderProof proof(*table, quota);
  bool isProved = false;
  if (!proof.getIsl().withinBudget(
          [&] { isProved = proof.keepsNode(rows, 0, 0); }))
    throw QuotaSpent();
  return isProved;
}

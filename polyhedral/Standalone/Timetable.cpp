#include "polyhedral/Standalone/Timetable.h"

#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Isl/FromIsl.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

/// The instances of one statement that reach one leaf of one tree. Here the
/// loops of an expression are the statement's coordinates.
struct Visit {
  /// `{ Statement[i] }`
  isl::set instances;
  std::vector<std::optional<int>> path;
  /// One for each step of `path`.
  std::vector<Timetable::Coordinate> time;
};

/// Lists the visits of a tree, in the order of its leaves.
class VisitList {
public:
  VisitList(const IslContext &isl, const isl::schedule &tree,
            const isl::set &context)
      : isl(isl),
        all(isl.manage(isl_union_set_empty(context.space().release()))),
        parameters(context.space()) {
    isl::schedule uniform = isl.manage(
        isl_schedule_align_params(tree.copy(), context.space().release()));
    walk(uniform.root().child(0), uniform.domain().intersect_params(context));
  }

  const IslContext &isl;
  std::vector<Visit> visits;
  isl::union_set all;
  /// Whether each of `all` has exactly one time.
  bool isFunction = true;
  /// The times take the children of a set node in the order of the text.
  bool hasSet = false;

private:
  void walk(const isl::schedule_node &node, isl::union_set instances) {
    if (node.isa<isl::schedule_node_leaf>())
      return instances.foreach_set(
          [&](const isl::set &set) { add(aligned(set)); });
    if (node.isa<isl::schedule_node_filter>())
      instances =
          node.as<isl::schedule_node_filter>().filter().intersect(instances);
    size_t depth = steps.size();
    if (node.isa<isl::schedule_node_band>()) {
      auto band = node.as<isl::schedule_node_band>().partial_schedule();
      for (int k = 0; k < int(band.size()); ++k)
        steps.push_back({std::nullopt, band.at(k)});
    }
    bool isList = node.isa<isl::schedule_node_sequence>() ||
                  node.isa<isl::schedule_node_set>();
    hasSet |= node.isa<isl::schedule_node_set>() && node.n_children() > 1;
    for (int k = 0; k < int(node.n_children()); ++k) {
      if (isList)
        steps.push_back({k, std::nullopt});
      walk(node.child(k), instances);
      steps.resize(depth);
    }
  }

  /// Expressions know a parameter by its position alone.
  isl::set aligned(isl::set set) const {
    set = isl.manage(isl_set_align_params(set.release(), parameters.copy()));
    if (!set.space().params().is_equal(parameters))
      throw std::logic_error("the context lacks a parameter of the tree");
    return set;
  }

  void add(const isl::set &instances) {
    Visit visit{instances, {}, {}};
    for (const auto &[child, member] : steps) {
      visit.path.push_back(child);
      visit.time.push_back(member ? casesOf(*member, instances)
                                  : Timetable::Coordinate{{{}, *child}});
    }
    visits.push_back(std::move(visit));
    isFunction &= all.extract_set(instances.space()).is_disjoint(instances);
    all = isl.manage(isl_union_set_add_set(all.release(), instances.copy()));
  }

  Timetable::Coordinate casesOf(const isl::union_pw_aff &member,
                                const isl::set &instances) {
    isl::pw_multi_aff function = isl.manage(isl_union_pw_aff_extract_pw_aff(
        member.get(), instances.space().add_unnamed_tuple(1).release()));
    function = isl.manage(
        isl_pw_multi_aff_align_params(function.release(), parameters.copy()));
    Timetable::Coordinate cases;
    isl::set covered = isl::set::empty(instances.space());
    function.foreach_piece([&](isl::set where, const isl::multi_aff &values) {
      isl::aff value = values.at(0);
      where = aligned(where);
      // A fraction is no time.
      if (!isl.manage(isl_aff_get_denominator_val(value.get())).is_one())
        where = where.intersect(value.as_map().domain());
      covered = covered.unite(where);
      where.foreach_basic_set([&](const isl::basic_set &convex) {
        cases.push_back(
            {isl.check(isl_basic_set_plain_is_universe(convex.get()))
                 ? Condition()
                 : toCondition(isl, convex),
             toExpr(isl, value)});
      });
    });
    isFunction &= isl.check(isl_set_plain_is_universe(covered.get())) ||
                  instances.is_subset(covered);
    return cases;
  }

  struct Step {
    std::optional<int> child;
    std::optional<isl::union_pw_aff> member;
  };
  std::vector<Step> steps;
  isl::space parameters;
};

/// Writes the rows for the instances that an old visit shares with a new one.
class RowWriter {
public:
  RowWriter(const IslContext &isl, const Visit &before, const Visit &after,
            Timetable &table)
      : isl(isl), before(before), after(after), table(table),
        numMembers(
            std::count(before.path.begin(), before.path.end(), std::nullopt)) {}

  void write() {
    std::vector<Expr> coordinates;
    coordinates.reserve(before.instances.tuple_dim());
    for (unsigned k = 0; k < before.instances.tuple_dim(); ++k)
      coordinates.push_back(Expr::loop(numMembers + k));
    table.numLoops =
        std::max<unsigned>(table.numLoops, numMembers + coordinates.size());
    coalesced(before.instances.intersect(after.instances))
        .foreach_basic_set([&](const isl::basic_set &convex) {
          write(0, 0, toCondition(isl, convex).substitute(coordinates),
                coordinates);
        });
  }

private:
  /// Gives the members from `step` on their loops, from `level` on.
  void write(size_t step, unsigned level, const Condition &instances,
             const std::vector<Expr> &coordinates) {
    isl.charge(1 + instances.clauses().size());
    if (step == before.path.size())
      return addRow(instances, coordinates);
    if (before.path[step])
      return write(step + 1, level, instances, coordinates);
    for (const auto &[where, value] : before.time[step]) {
      Expr zero = value.substitute(coordinates) - Expr::loop(level);
      std::vector<Expr> solution = solve(zero), solved;
      solved.reserve(coordinates.size());
      for (const Expr &coordinate : coordinates)
        solved.push_back(coordinate.substitute(solution));
      Condition part = instances & where.substitute(coordinates);
      write(step + 1, level + 1, (part & equal(zero, 0)).substitute(solution),
            solved);
    }
  }

  /// A substitution that takes one coordinate out of `zero == 0`, if it can.
  std::vector<Expr> solve(const Expr &zero) const {
    for (const Expr::Term &term : zero.terms()) {
      if (term.kind != Expr::Kind::Loop || term.number < numMembers ||
          std::abs(term.coefficient) != 1)
        continue;
      Expr value = (Expr(term) - zero) * term.coefficient;
      if (value.usesLoop(term.number))
        continue;
      std::vector<Expr> solution = loopCounters(term.number);
      solution.push_back(std::move(value));
      return solution;
    }
    return {};
  }

  void addRow(const Condition &instances,
              const std::vector<Expr> &coordinates) {
    Timetable::Row row{instances, before.path, after.time};
    for (Timetable::Coordinate &coordinate : row.newTime) {
      isl.charge(coordinate.size());
      for (auto &[where, value] : coordinate) {
        where = where.substitute(coordinates);
        value = value.substitute(coordinates);
      }
    }
    table.rows.push_back(std::move(row));
  }

  const IslContext &isl;
  const Visit &before, &after;
  Timetable &table;
  unsigned numMembers;
};

} // namespace

std::optional<Timetable> poly::makeTimetable(const IslContext &isl,
                                             const isl::schedule &before,
                                             const isl::schedule &after,
                                             const isl::set &context) {
  VisitList oldList(isl, before, context), newList(isl, after, context);
  if (!oldList.isFunction || !newList.isFunction || newList.hasSet ||
      !oldList.all.is_equal(newList.all))
    return std::nullopt;
  Timetable table;
  table.numParameters = isl_set_dim(context.get(), isl_dim_param);
  for (const Visit &oldVisit : oldList.visits)
    for (const Visit &newVisit : newList.visits)
      if (isl.check(isl_set_has_equal_space(oldVisit.instances.get(),
                                            newVisit.instances.get())))
        RowWriter(isl, oldVisit, newVisit, table).write();
  return table;
}

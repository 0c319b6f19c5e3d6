#include "polyhedral/Schedule/IslScop.h"

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/DirectDependences.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Schedule/TreeReader.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

std::optional<unsigned> poly::statementNamed(const char *name) {
  if (!name || name[0] != 'S')
    return std::nullopt;
  unsigned id = 0;
  std::from_chars(name + 1, name + std::strlen(name), id);
  return nameOf({id}) == name ? std::optional(id) : std::nullopt;
}

void poly::runStep(IslContext &isl, const char *name,
                   const std::function<void()> &work) {
  isl.renewQuota();
  if (!isl.withinBudget(work))
    throw Refusal("isl spent its budget of " +
                  std::to_string(isl.getMaxOperations()) + " operations on " +
                  name + "; raise max-operations");
}

IslScop::IslScop(const IslContext &isl, const Scop &scop, Node tree)
    : isl(isl), scop(scop), root(std::move(tree)), places(scop.bodies.size()) {
  if (scop.bodies.size() > kMaxTreeStatements)
    throw Refusal("the nest has more than " +
                  std::to_string(kMaxTreeStatements) +
                  " statements, which is the limit for a schedule tree");
  std::vector<unsigned> path;
  unsigned numLoops = 0;
  findPlaces(root, path, numLoops);
  Condition invariant;
  for (const Clause &clause : scop.context.clauses())
    if (Condition(clause).depth() == 0)
      invariant.add(clause);
  context =
      toSet(isl, makeSpace(isl, scop.numParameters, 0), invariant).params();
  schedule = buildSchedule(isl, root, scop.enclosing, scop.context,
                           Parameters(scop.numParameters));
}

void IslScop::findPlaces(const Node &node, std::vector<unsigned> &path,
                         unsigned &numLoops) {
  if (!node.isLoop()) {
    places[node.statement.id] = {unsigned(scop.enclosing.size() + path.size()),
                                 path};
    return;
  }
  path.push_back(numLoops++);
  for (const Node &child : node.children)
    findPlaces(child, path, numLoops);
  path.pop_back();
}

/// In `relation`, the coordinates of `target` follow those of the statement.
isl::map IslScop::toMap(unsigned id, const std::string &target, unsigned rank,
                        const Condition &relation) const {
  unsigned depth = getDepth(id);
  isl::set both =
      toSet(isl, makeSpace(isl, scop.numParameters, depth + rank), relation);
  isl_map *map = isl_map_move_dims(isl_map_from_range(both.release()),
                                   isl_dim_in, 0, isl_dim_out, 0, depth);
  map = isl_map_set_tuple_name(map, isl_dim_in, nameOf({id}).c_str());
  return isl.manage(isl_map_set_tuple_name(map, isl_dim_out, target.c_str()));
}

/// `relation` is one of `Dependences`, with the enclosing loops shared.
isl::map IslScop::toPairs(unsigned source, unsigned sink,
                          const Condition &relation) const {
  unsigned depth = getDepth(source);
  std::vector<Expr> counters = loopCounters(kMaxDepth);
  for (unsigned level = 0; level < getDepth(sink); ++level)
    counters.push_back(Expr::loop(depth + level));
  Condition pairs = relation.substitute(counters);
  for (unsigned level = 0; level < scop.enclosing.size(); ++level)
    pairs.add(equal(Expr::loop(level), Expr::loop(depth + level)));
  return toMap(source, nameOf({sink}), getDepth(sink), pairs);
}

/// `{ Source[i] -> Sink[j] : the input runs them in this order }`
isl::map IslScop::getOrder(unsigned source, unsigned sink,
                           bool isFirstInText) const {
  const std::vector<unsigned> &a = places[source].path, &b = places[sink].path;
  size_t numCommon =
      std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  isl::map order = toPairs(source, sink, Condition::never());
  Condition same;
  for (size_t k = 0; k < numCommon; ++k) {
    unsigned level = scop.enclosing.size() + k;
    Expr first = Expr::loop(level), second = Dependences::second(level);
    bool mayTie = isFirstInText && k + 1 == numCommon;
    order = order.unite(
        toPairs(source, sink, same & (mayTie ? atMost : below)(first, second)));
    same.add(equal(first, second));
  }
  return order;
}

isl::union_map IslScop::getAccesses(bool Access::*kind) const {
  std::vector<size_t> ranks(scop.storages.size());
  for (const StatementBody &body : scop.bodies)
    for (const Access &access : body.accesses)
      if (access.storage)
        ranks[*access.storage] =
            std::max({ranks[*access.storage], access.subscripts.size(),
                      size_t(scop.countOwnLoops(access.storage))});
  isl::union_map all = isl::union_map::empty(isl.get());
  for (const StatementInstances &instances :
       collectInstances(root, scop.enclosing))
    for (const Access &access : scop.bodies[instances.statement->id].accesses) {
      if (!(access.*kind))
        continue;
      Condition cells = instances.domain & access.condition;
      std::vector<std::optional<Expr>> subscripts = access.subscripts;
      for (unsigned level = 0; level < scop.countOwnLoops(access.storage);
           ++level)
        subscripts.emplace_back(Expr::loop(level));
      for (unsigned k = 0; k < subscripts.size(); ++k)
        if (subscripts[k])
          cells.add(equal(Expr::loop(instances.depth + k), *subscripts[k]));
      all = all.unite(toMap(
          instances.statement->id,
          access.storage ? "M" + std::to_string(*access.storage) : "Memory",
          access.storage ? ranks[*access.storage] : 0, cells));
    }
  return all;
}

const std::vector<Dependence> &IslScop::getDependences() {
  if (dependences)
    return *dependences;
  Parameters parameters(scop.numParameters);
  Dependences test(scop, parameters, isl.getMaxOperations());
  std::vector<StatementInstances> instanceSets =
      collectInstances(root, scop.enclosing);
  std::vector<Dependence> found;
  for (const StatementInstances &a : instanceSets)
    for (const StatementInstances &b : instanceSets) {
      unsigned source = a.statement->id, sink = b.statement->id;
      using Kind = Dependence::Kind;
      std::map<std::pair<Kind, std::optional<unsigned>>, std::vector<Condition>>
          groups;
      for (auto &[first, second, pairs] : test.listConflictsOfNest(a, b)) {
        Kind kind = !first->writes  ? Kind::Anti
                    : second->reads ? Kind::Flow
                                    : Kind::Output;
        std::optional<unsigned> storage;
        if (first->storage == second->storage)
          storage = first->storage;
        std::vector<Condition> &group = groups[{kind, storage}];
        if (std::find(group.begin(), group.end(), pairs) == group.end())
          group.push_back(std::move(pairs));
      }
      if (groups.empty())
        continue;
      isl::map order = getOrder(source, sink, &a < &b);
      for (const auto &[key, group] : groups) {
        isl::map pairs = isl::map::empty(order.space());
        for (const Condition &relation : group)
          pairs = pairs.unite(
              toPairs(source, sink, relation & scop.context).intersect(order));
        // Coalescing sets each constraint against a tableau of each other
        // piece.
        uint64_t rows = countConstraints(pairs.wrap());
        isl.charge(rows * rows * (getDepth(source) + getDepth(sink)) / 32);
        pairs = coalesced(pairs);
        if (!pairs.is_empty())
          found.push_back({key.first, source, sink, key.second, pairs});
      }
    }
  return *(dependences = std::move(found));
}

isl::union_map IslScop::getDependenceMap() {
  if (!direct)
    direct = isl.manage(
        isl_union_map_align_params(keepDirect(isl, getDependences()).release(),
                                   context.space().release()));
  return *direct;
}

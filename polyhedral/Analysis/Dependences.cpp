#include "polyhedral/Analysis/Dependences.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Pairs that are settled without isl cost time too.
static constexpr unsigned kMaxPairsTested = 20'000;
static constexpr uint64_t kMaxPairsSeen = 10'000'000;

static void appendInstances(const Node &node, Loops &loops,
                            std::vector<StatementInstances> &instanceSets) {
  if (!node.isLoop()) {
    instanceSets.emplace_back(node.statement, loops, loops.size());
    return;
  }
  loops.push_back(node.loop);
  for (const Node &child : node.children)
    appendInstances(child, loops, instanceSets);
  loops.pop_back();
}

std::vector<StatementInstances> poly::collectInstances(const Node &node,
                                                       Loops loops) {
  std::vector<StatementInstances> instanceSets;
  appendInstances(node, loops, instanceSets);
  return instanceSets;
}

bool Dependences::mayOverlap(const Access &a, const Access &b,
                             ConflictKind kind) const {
  bool eitherWay = kind == ConflictKind::Any || kind == ConflictKind::Shared;
  if (!(b.writes || (eitherWay && a.writes)) ||
      (kind == ConflictKind::ReadOverwritten && !a.reads))
    return false;
  if (a.storage && a.storage == b.storage)
    return kind != ConflictKind::Shared || !scop.isPrivate(*a.storage);
  Storage anything{Origin::Unknown};
  const Storage &first = a.storage ? scop.storages[*a.storage] : anything;
  const Storage &other = b.storage ? scop.storages[*b.storage] : anything;
  return !first.scope && !other.scope &&
         (first.distinctGroup == 0 ||
          first.distinctGroup != other.distinctGroup) &&
         poly::mayOverlap(first.origin, other.origin);
}

/// An instance of each of two statements, in the same iteration of some loops.
class Dependences::InstancePair {
public:
  InstancePair(const StatementInstances &a, const StatementInstances &b,
               unsigned numShared)
      : a(a), b(b), numShared(numShared) {}

  Condition nameOneCell(const Access &first, const Access &other) {
    rename();
    Condition same;
    size_t rank =
        first.storage == other.storage
            ? std::min(first.subscripts.size(), other.subscripts.size())
            : 0;
    for (size_t k = 0; k < rank; ++k) {
      const std::optional<Expr> &mine = first.subscripts[k];
      const std::optional<Expr> &theirs = other.subscripts[k];
      if (mine && theirs &&
          (!(first.mayWrap || other.mayWrap) ||
           (*mine - shapeOf(*mine)).hasTermsOf(*theirs - shapeOf(*theirs))))
        same.add(equal(mine->substitute(a.statement->counters),
                       theirs->substitute(counters)));
    }
    return same;
  }

  Condition bothHappen(const Access &first, const Access &other) {
    rename();
    if (!domains)
      domains = a.domain & b.domain.substitute(renamed);
    return *domains & first.condition.substitute(a.statement->counters) &
           other.condition.substitute(counters);
  }

private:
  /// Most pairs have no accesses to compare, and never need this.
  void rename() {
    if (isRenamed)
      return;
    renamed = loopCounters(numShared);
    for (unsigned level = numShared; level < b.depth; ++level)
      renamed.push_back(Dependences::second(level));
    counters = b.statement->counters;
    for (Expr &counter : counters)
      counter = counter.substitute(renamed);
    isRenamed = true;
  }

  const StatementInstances &a, &b;
  unsigned numShared;
  bool isRenamed = false;
  std::vector<Expr> renamed, counters;
  std::optional<Condition> domains;
};

bool Dependences::mayMeet(InstancePair &pair, const Access &first,
                          const Access &other, const Condition &relation) try {
  bool meets = true;
  auto test = [&] {
    Condition meeting = relation & pair.nameOneCell(first, other);
    // Most pairs are settled by their subscripts alone.
    meets = !prover.isEmpty(meeting) &&
            !prover.isEmpty(meeting & pair.bothHappen(first, other));
  };
  spent = spent || ++numPairsTested > kMaxPairsTested ||
          !prover.getIsl().withinBudget(std::ref(test));
  return meets;
} catch (const Overflow &) {
  return true;
}

std::vector<Dependences::Conflict>
Dependences::listConflicts(const StatementInstances &a,
                           const StatementInstances &b,
                           unsigned numShared) const {
  InstancePair pair(a, b, numShared);
  std::vector<Conflict> conflicts;
  for (const Access &first : scop.bodies[a.statement->id].accesses)
    for (const Access &other : scop.bodies[b.statement->id].accesses) {
      prover.getIsl().charge(1);
      if (!mayOverlap(first, other, ConflictKind::Any))
        continue;
      if (Condition same = pair.nameOneCell(first, other); !same.isNever())
        conflicts.push_back(
            {&first, &other, same & pair.bothHappen(first, other)});
    }
  return conflicts;
}

bool Dependences::mayConflict(const StatementInstances &a,
                              const StatementInstances &b, unsigned numShared,
                              ConflictKind kind, const Condition &relation) {
  const std::vector<Access> &firsts = scop.bodies[a.statement->id].accesses;
  const std::vector<Access> &others = scop.bodies[b.statement->id].accesses;
  numPairsSeen += 1 + firsts.size() * others.size();
  if (numPairsSeen > kMaxPairsSeen)
    return true;
  InstancePair pair(a, b, numShared);
  for (const Access &first : firsts)
    for (const Access &other : others)
      if (mayOverlap(first, other, kind) &&
          mayMeet(pair, first, other, relation))
        return true;
  return false;
}

bool Dependences::mayTouchSameCell(const StatementInstances &a,
                                   const Access &first,
                                   const StatementInstances &b,
                                   const Access &other, unsigned numShared,
                                   const Condition &relation) {
  InstancePair pair(a, b, numShared);
  return mayOverlap(first, Access{other.storage}, ConflictKind::Any) &&
         mayMeet(pair, first, other, relation);
}

bool Dependences::mayPrecede(const StatementInstances &a,
                             const StatementInstances &b, unsigned numCommon,
                             bool isFirstInText) {
  for (unsigned level = scop.enclosing.size(); level < numCommon; ++level)
    if (mayConflict(a, b, level, ConflictKind::Shared,
                    below(Expr::loop(level), second(level))))
      return true;
  return isFirstInText && mayConflict(a, b, numCommon, ConflictKind::Shared);
}

std::vector<Dependences::Conflict>
Dependences::listConflictsOfNest(const StatementInstances &a,
                                 const StatementInstances &b) const {
  unsigned base = scop.enclosing.size();
  std::vector<Conflict> conflicts = listConflicts(a, b, base);
  for (auto &[first, other, pairs] : conflicts)
    for (unsigned level = base; first->storage == other->storage &&
                                level < scop.countOwnLoops(first->storage);
         ++level)
      pairs.add(equal(Expr::loop(level), second(level)));
  return conflicts;
}

bool Dependences::isCarriedBy(const Node &loop, const Loops &outer) {
  unsigned level = outer.size();
  Condition later = below(Expr::loop(level), second(level));
  std::vector<StatementInstances> all = collectInstances(loop, outer);
  for (const StatementInstances &a : all)
    for (const StatementInstances &b : all) {
      InstancePair pair(a, b, level);
      for (const Access &first : scop.bodies[a.statement->id].accesses)
        for (const Access &other : scop.bodies[b.statement->id].accesses)
          if (++numPairsSeen > kMaxPairsSeen ||
              (!(first.storage && scop.storages[*first.storage].isRegister) &&
               mayOverlap(first, other, ConflictKind::Any) &&
               mayMeet(pair, first, other, later)))
            return true;
    }
  return false;
}

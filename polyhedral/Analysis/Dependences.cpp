#include "polyhedral/Analysis/Dependences.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Pairs that are settled without isl cost time too.
static constexpr unsigned kMaxPairsTested = 20'000;
static constexpr uint64_t kMaxPairsSeen = 10'000'000;

static void appendSites(const Node &node, Loops &loops,
                        std::vector<Site> &sites) {
  if (!node.isLoop()) {
    sites.emplace_back(node.statement, loops, loops.size());
    return;
  }
  loops.push_back(node.loop);
  for (const Node &child : node.children)
    appendSites(child, loops, sites);
  loops.pop_back();
}

std::vector<Site> poly::collectSites(const Node &node, Loops loops) {
  std::vector<Site> sites;
  appendSites(node, loops, sites);
  return sites;
}

bool Dependences::mayOverlap(const Access &a, const Access &b,
                             Hazard hazard) const {
  bool eitherWay = hazard == Hazard::Any || hazard == Hazard::Shared;
  if (!(b.writes || (eitherWay && a.writes)) ||
      (hazard == Hazard::ReadOverwritten && !a.reads))
    return false;
  if (a.storage && a.storage == b.storage)
    return hazard != Hazard::Shared || !scop.isPrivate(*a.storage);
  Storage anything{Origin::Unknown};
  const Storage &first = a.storage ? scop.storages[*a.storage] : anything;
  const Storage &other = b.storage ? scop.storages[*b.storage] : anything;
  return !first.scope && !other.scope &&
         poly::mayOverlap(first.origin, other.origin);
}

bool Dependences::mayMeet(const Site &a, const Access &first, const Site &b,
                          const Access &other, unsigned numShared,
                          const Condition &relation) {
  std::vector<Expr> renamed = loopCounters(numShared), counters;
  for (unsigned level = numShared; level < b.depth; ++level)
    renamed.push_back(second(level));
  counters.reserve(b.statement->counters.size());
  for (const Expr &counter : b.statement->counters)
    counters.push_back(counter.substitute(renamed));

  Condition meeting = relation;
  size_t rank = first.storage == other.storage
                    ? std::min(first.subscripts.size(), other.subscripts.size())
                    : 0;
  for (size_t k = 0; k < rank; ++k) {
    const std::optional<Expr> &mine = first.subscripts[k];
    const std::optional<Expr> &theirs = other.subscripts[k];
    if (mine && theirs)
      meeting.add(equal(mine->substitute(a.statement->counters),
                        theirs->substitute(counters)));
  }
  // Most pairs are settled by their subscripts alone.
  if (prover.isEmpty(meeting))
    return false;
  meeting.add(a.instances);
  meeting.add(first.condition.substitute(a.statement->counters));
  meeting.add(b.instances.substitute(renamed));
  meeting.add(other.condition.substitute(counters));
  return !prover.isEmpty(meeting);
}

bool Dependences::mayConflict(const Site &a, const Site &b, unsigned numShared,
                              Hazard hazard, const Condition &relation) {
  const std::vector<Access> &firsts =
      scop.actions[a.statement->action].accesses;
  const std::vector<Access> &others =
      scop.actions[b.statement->action].accesses;
  numPairsSeen += 1 + firsts.size() * others.size();
  if (numPairsSeen > kMaxPairsSeen)
    return true;
  try {
    for (const Access &first : firsts)
      for (const Access &other : others) {
        if (!mayOverlap(first, other, hazard))
          continue;
        spent |= ++numPairsTested > kMaxPairsTested;
        if (spent || mayMeet(a, first, b, other, numShared, relation))
          return true;
      }
    return false;
  } catch (const isl::exception &) {
    spent = true;
    return true;
  } catch (const Overflow &) {
    return true;
  }
}

bool Dependences::mayTouchSameCell(const Site &a, const Access &first,
                                   const Site &b, const Access &other,
                                   unsigned numShared,
                                   const Condition &relation) {
  if (!mayOverlap(first, Access{other.storage}, Hazard::Any))
    return false;
  spent |= ++numPairsTested > kMaxPairsTested;
  bool meets = true;
  try {
    spent = spent || !prover.getIsl().withinBudget([&] {
      meets = mayMeet(a, first, b, other, numShared, relation);
    });
  } catch (const Overflow &) {
    return true;
  }
  return meets;
}

bool Dependences::mayPrecede(const Site &a, const Site &b, unsigned numCommon,
                             bool isFirstInText) {
  for (unsigned level = scop.enclosing.size(); level < numCommon; ++level)
    if (mayConflict(a, b, level, Hazard::Shared,
                    below(Expr::loop(level), second(level))))
      return true;
  return isFirstInText && mayConflict(a, b, numCommon, Hazard::Shared);
}

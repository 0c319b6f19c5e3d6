#include "polyhedral/Stages/Relax.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

static bool mayNotReturn(const Statement &statement, const Scop &scop) {
  const std::vector<Access> &accesses = scop.actions[statement.action].accesses;
  return std::any_of(accesses.begin(), accesses.end(), [&](const Access &use) {
    return use.writes && use.storage &&
           scop.storages[*use.storage].origin == Origin::Progress;
  });
}

static bool isIdempotent(const Band &band, const std::vector<Site> &sites,
                         size_t position, Dependences &dependences) {
  const BandStatement &statement = band.statements[position];
  const Site &own = sites[position];
  Action::Kind kind = dependences.getScop().actions[statement.action].kind;
  if (!statement.runsOnce() || statement.level == band.depth() ||
      kind == Action::Kind::General || kind == Action::Kind::Load ||
      dependences.mayConflict(own, own, statement.level,
                              ConflictKind::ReadOverwritten))
    return false;
  for (size_t k = 0; k < sites.size(); ++k) {
    const BandStatement &other = band.statements[k];
    if (k == position || other.level < statement.level)
      continue;
    bool isEpilogueAlongside =
        other.level == statement.level && other.isEpilogue;
    if (statement.isEpilogue
            ? k < position &&
                  (mayNotReturn(other, dependences.getScop()) ||
                   dependences.mayConflict(sites[k], own, statement.level,
                                           ConflictKind::ReadOverwritten))
            : k > position && !isEpilogueAlongside &&
                  dependences.mayConflict(own, sites[k], statement.level,
                                          ConflictKind::SecondWrites))
      return false;
  }
  return true;
}

std::vector<bool> poly::findIdempotent(const Band &band,
                                       Dependences &dependences) {
  std::vector<Site> sites;
  sites.reserve(band.statements.size());
  for (const BandStatement &statement : band.statements)
    sites.emplace_back(statement, band.loops, statement.level);
  std::vector<bool> idempotent(sites.size());
  for (size_t k = 0; k < sites.size(); ++k)
    idempotent[k] = isIdempotent(band, sites, k, dependences);
  return idempotent;
}

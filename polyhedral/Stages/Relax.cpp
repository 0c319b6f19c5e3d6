#include "polyhedral/Stages/Relax.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

static bool mayNotReturn(const Statement &statement, const Scop &scop) {
  const std::vector<Access> &accesses = scop.bodies[statement.id].accesses;
  return std::any_of(accesses.begin(), accesses.end(), [&](const Access &use) {
    return use.writes && use.storage &&
           scop.storages[*use.storage].origin == Origin::Progress;
  });
}

static bool isIdempotent(const Band &band,
                         const std::vector<StatementInstances> &instanceSets,
                         size_t position, Dependences &dependences) {
  const BandStatement &statement = band.statements[position];
  const StatementInstances &own = instanceSets[position];
  StatementBody::Kind kind = dependences.getScop().bodies[statement.id].kind;
  if (!statement.runsOnce() || statement.level == band.depth() ||
      kind == StatementBody::Kind::General ||
      kind == StatementBody::Kind::Load ||
      dependences.mayConflict(own, own, statement.level,
                              ConflictKind::ReadOverwritten))
    return false;
  for (size_t k = 0; k < instanceSets.size(); ++k) {
    const BandStatement &other = band.statements[k];
    if (k == position || other.level < statement.level)
      continue;
    bool isEpilogueAlongside =
        other.level == statement.level && other.isEpilogue;
    if (statement.isEpilogue
            ? k < position && (mayNotReturn(other, dependences.getScop()) ||
                               dependences.mayConflict(
                                   instanceSets[k], own, statement.level,
                                   ConflictKind::ReadOverwritten))
            : k > position && !isEpilogueAlongside &&
                  dependences.mayConflict(own, instanceSets[k], statement.level,
                                          ConflictKind::SecondWrites))
      return false;
  }
  return true;
}

std::vector<bool> poly::findIdempotent(const Band &band,
                                       Dependences &dependences) {
  std::vector<StatementInstances> instanceSets;
  instanceSets.reserve(band.statements.size());
  for (const BandStatement &statement : band.statements)
    instanceSets.emplace_back(statement, band.loops, statement.level);
  std::vector<bool> idempotent(instanceSets.size());
  for (size_t k = 0; k < instanceSets.size(); ++k)
    idempotent[k] = isIdempotent(band, instanceSets, k, dependences);
  return idempotent;
}

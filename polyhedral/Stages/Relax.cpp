#include "polyhedral/Stages/Relax.h"

using namespace polyperfect;
using namespace polyperfect::poly;

static bool isHarmless(const Chain &chain, const std::vector<Site> &sites,
                       size_t position, Dependences &dependences) {
  const Link &statement = chain.statements[position];
  const Site &own = sites[position];
  Action::Kind kind = dependences.getNest().actions[statement.action].kind;
  if (!statement.runsOnce() || statement.level == chain.depth() ||
      kind == Action::Kind::General || kind == Action::Kind::Load ||
      dependences.mayConflict(own, own, statement.level,
                              Hazard::ReadOverwritten))
    return false;
  for (size_t k = 0; k < sites.size(); ++k) {
    const Link &other = chain.statements[k];
    if (k == position || other.level < statement.level)
      continue;
    bool isEpilogueAlongside =
        other.level == statement.level && other.isEpilogue;
    if (statement.isEpilogue
            ? k < position &&
                  dependences.mayConflict(sites[k], own, statement.level,
                                          Hazard::ReadOverwritten)
            : k > position && !isEpilogueAlongside &&
                  dependences.mayConflict(own, sites[k], statement.level,
                                          Hazard::SecondWrites))
      return false;
  }
  return true;
}

std::vector<bool> poly::findHarmlessRuns(const Chain &chain,
                                         Dependences &dependences) {
  std::vector<Site> sites;
  sites.reserve(chain.statements.size());
  for (const Link &statement : chain.statements)
    sites.emplace_back(statement, chain.loops, statement.level);
  std::vector<bool> harmless(sites.size());
  for (size_t k = 0; k < sites.size(); ++k)
    harmless[k] = isHarmless(chain, sites, k, dependences);
  return harmless;
}

#include "polyhedral/Analysis/BandProperties.h"

using namespace polyperfect;
using namespace polyperfect::poly;

BandProperties poly::findBandProperties(const PerfectNest &perfect,
                                        Dependences &dependences) {
  unsigned base = perfect.numEnclosing, depth = perfect.loops.size();
  std::vector<StatementInstances> instanceSets;
  for (const Block &block : perfect.blocks)
    for (const BandStatement &statement : block.statements)
      instanceSets.emplace_back(statement, perfect.loops, depth)
          .domain.add(block.required);
  auto mayConflict = [&](unsigned numShared, const Condition &relation) {
    for (const StatementInstances &a : instanceSets)
      for (const StatementInstances &b : instanceSets)
        if (dependences.mayConflict(a, b, numShared, ConflictKind::Shared,
                                    relation))
          return true;
    return false;
  };
  auto rises = [](unsigned level) {
    return below(Expr::loop(level), Dependences::second(level));
  };
  // A carried register goes from each iteration of its loops to the next.
  unsigned firstCarrier = depth;
  for (const Carried &carried : perfect.carried)
    firstCarrier = std::min(firstCarrier, carried.level);

  BandProperties properties{base == 0 && firstCarrier + 1 >= depth,
                            std::vector<bool>(depth)};
  for (unsigned level = base; level < depth; ++level) {
    properties.isCoincident[level] =
        level < firstCarrier && !mayConflict(base, rises(level));
    Constraint falls = below(Dependences::second(level), Expr::loop(level));
    for (unsigned outer = base; outer < level && properties.isPermutable;
         ++outer)
      properties.isPermutable =
          !mayConflict(outer, Condition(rises(outer)) & falls);
  }
  return properties;
}

#include "polyhedral/Stages/Embed.h"

using namespace polyperfect;
using namespace polyperfect::poly;

PerfectNest poly::embed(Band band, const Scop &scop,
                        const std::vector<bool> &mayRunAgain) {
  PerfectNest perfect;
  for (size_t k = 0; k < band.statements.size(); ++k) {
    BandStatement &statement = band.statements[k];
    if (statement.placement == Placement::OnEntry) {
      statement.level = statement.ownDepth();
      perfect.starts.push_back(std::move(statement));
      continue;
    }
    bool isPure = scop.bodies[statement.id].kind == StatementBody::Kind::Pure;
    Condition own =
        isPure && !statement.runsOnce() ? Condition() : statement.domain;
    Condition required = own;
    for (unsigned level = statement.level;
         statement.runsOnce() && level < band.depth(); ++level)
      required.add((statement.isEpilogue ? isLastIteration : isFirstIteration)(
          band.loops[level], level));
    Condition allowed =
        k < mayRunAgain.size() && mayRunAgain[k] ? own : required;

    if (perfect.blocks.empty() || !(perfect.blocks.back().required == required))
      perfect.blocks.push_back(
          {{}, std::move(required), std::move(allowed), {}});
    else if (Block &block = perfect.blocks.back(); !(block.allowed == allowed))
      block.allowed = block.required;
    perfect.blocks.back().statements.push_back(std::move(statement));
  }
  perfect.loops = std::move(band.loops);
  perfect.numEnclosing = band.numEnclosing;
  perfect.numOutside = band.numOutside;
  perfect.numShared = band.numShared;
  perfect.entry = std::move(band.entry);
  return perfect;
}

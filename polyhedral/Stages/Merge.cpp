#include "polyhedral/Stages/Merge.h"

#include "polyhedral/Analysis/ConvexUnion.h"
#include "polyhedral/Model/ScopKey.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// A block is compared with this many before it.
static constexpr size_t kMaxMergeDistance = 16;

/// A scalar that is carried or expanded belongs to the loops of one statement.
static bool usesScalar(const StatementBody &body, const Scop &scop) {
  return std::any_of(
      body.accesses.begin(), body.accesses.end(), [&](const Access &access) {
        return access.storage && (scop.storages[*access.storage].isRegister ||
                                  scop.storages[*access.storage].scope);
      });
}

static bool doTheSame(const BandStatement &a, const BandStatement &b,
                      const Scop &scop) {
  const StatementBody &first = scop.bodies[a.id], &second = scop.bodies[b.id];
  if (!first.codeNumber || first.codeNumber != second.codeNumber ||
      a.counters != b.counters || !a.runsOnce() || !b.runsOnce() ||
      first.isConvergent || usesScalar(first, scop))
    return false;
  // The model of an access may rest on the bounds of the loops around it.
  Fingerprint one, other;
  one << first.accesses;
  other << second.accesses;
  return one.bytes == other.bytes;
}

static bool areEqualBlocks(const Block &a, const Block &b, const Scop &scop) {
  return std::equal(a.statements.begin(), a.statements.end(),
                    b.statements.begin(), b.statements.end(),
                    [&](const auto &one, const auto &other) {
                      return doTheSame(one, other, scop);
                    });
}

/// Gives the iterations of block `from` to the earlier block `to`, if it can.
static bool mergeInto(PerfectNest &perfect, size_t to, size_t from,
                      Prover &prover) {
  std::vector<Block> &blocks = perfect.blocks;
  Condition known = iterationsOf(perfect.loops) & perfect.entry;
  for (size_t k = to; k <= from; ++k)
    known.add(prover.getParameters().casesFor(known & blocks[k].required));
  for (size_t k = to; k < from; ++k)
    if (!prover.isEmpty(known & blocks[from].required &
                        (k == to ? blocks[k].required : blocks[k].allowed)))
      return false;
  std::optional<Condition> both = findConvexUnion(
      {blocks[to].required, blocks[from].required}, known, prover);
  if (!both)
    return false;
  blocks[to].required = blocks[to].allowed = *both;
  for (BandStatement &statement : blocks[to].statements) {
    statement.domain = *both;
    statement.level = perfect.loops.size();
    statement.isEpilogue = false;
  }
  blocks.erase(blocks.begin() + std::ptrdiff_t(from));
  return true;
}

bool poly::mergeEqualBlocks(PerfectNest &perfect, const Scop &scop,
                            Prover &prover) {
  std::vector<Block> &blocks = perfect.blocks;
  size_t before = blocks.size();
  for (size_t from = 1; from < blocks.size(); ++from)
    for (size_t back = 1; back <= std::min(from, kMaxMergeDistance); ++back)
      if (areEqualBlocks(blocks[from - back], blocks[from], scop) &&
          mergeInto(perfect, from - back, from, prover)) {
        --from;
        break;
      }
  return blocks.size() < before;
}

#include "polyhedral/Stages/Carry.h"

#include <algorithm>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

struct Uses {
  /// Positions of blocks.
  std::vector<size_t> writers, readers;
  unsigned level = 0;
  bool isRepeated = false, hasStart = false;
};

} // namespace

/// Whether each read finds a value that was written earlier in its iteration.
static bool isFreshAtEachRead(const Uses &uses, const PerfectNest &perfect) {
  if (uses.isRepeated || uses.readers.empty())
    return true;
  if (uses.hasStart || uses.writers.size() > 1)
    return false;
  const Condition &written = perfect.blocks[uses.writers.front()].required;
  return std::all_of(uses.readers.begin(), uses.readers.end(), [&](size_t k) {
    const Block &reader = perfect.blocks[k];
    // The early runs of an epilogue may read anything.
    bool isEpilogue = reader.statements.front().isEpilogue &&
                      reader.statements.back().isEpilogue;
    return k == uses.writers.front() ||
           (isEpilogue ? reader.required : reader.allowed).containsAll(written);
  });
}

std::vector<Carried> poly::findCarried(const PerfectNest &perfect,
                                       const Scop &scop,
                                       const std::vector<bool> &isExpanded) {
  std::map<unsigned, Uses> registers;
  auto note = [&](const BandStatement &statement, size_t block) {
    for (const Access &access : scop.actions[statement.action].accesses) {
      if (!access.storage || !scop.storages[*access.storage].isRegister ||
          isExpanded[*access.storage])
        continue;
      Uses &uses = registers[*access.storage];
      uses.level = statement.depthOf(scop.scopeOf(*access.storage));
      uses.isRepeated |=
          access.writes && statement.placement == Placement::Repeated;
      if (access.reads)
        uses.readers.push_back(block);
      if (access.writes && statement.placement == Placement::OnEntry)
        uses.hasStart = true;
      else if (access.writes)
        uses.writers.push_back(block);
    }
  };
  for (const BandStatement &start : perfect.starts)
    note(start, 0);
  for (size_t k = 0; k < perfect.blocks.size(); ++k)
    for (const BandStatement &statement : perfect.blocks[k].statements)
      note(statement, k);

  std::vector<Carried> carried;
  for (const auto &[storage, uses] : registers)
    if (!uses.writers.empty() && uses.level < perfect.loops.size() &&
        (!scop.isPrivate(storage) || !isFreshAtEachRead(uses, perfect)))
      carried.push_back({storage, uses.level});
  return carried;
}

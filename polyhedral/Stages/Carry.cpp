#include "polyhedral/Stages/Carry.h"

#include "polyhedral/Stages/Scratch.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>
#include <map>
#include <set>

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

/// Whether a register belongs in memory if the loops from `level` to `depth`
/// carry it.
static bool belongsInMemory(const Storage &storage, unsigned level,
                            unsigned depth, Carry carry) {
  return storage.fitsInMemory && carry != Carry::IterArgs &&
         (carry != Carry::Innermost || level + 1 < depth);
}

/// Calls `visit` on each access of `statement` to a register.
template <typename Visit>
static void forEachRegister(const Statement &statement, const Scop &scop,
                            Visit visit) {
  for (const Access &access : scop.bodies[statement.id].accesses)
    if (access.storage && scop.storages[*access.storage].isRegister)
      visit(*access.storage, access);
}

/// The positions of the starts of `band` that cannot stay on entry: those that
/// touch a register which is in memory, or which the body starts.
static std::vector<size_t> findStartsToSink(const Band &band, const Scop &scop,
                                            const Request &request) {
  std::set<unsigned> read, written, startedInBody;
  for (const BandStatement &statement : band.statements)
    forEachRegister(statement, scop, [&](unsigned storage, const Access &use) {
      if (use.reads)
        read.insert(storage);
      if (use.writes && statement.placement != Placement::OnEntry)
        written.insert(storage);
    });

  std::vector<size_t> starts;
  for (size_t k = 0; k < band.statements.size(); ++k) {
    const BandStatement &start = band.statements[k];
    if (start.placement != Placement::OnEntry)
      continue;
    bool sinks = false;
    forEachRegister(start, scop, [&](unsigned storage, const Access &use) {
      const Storage &scalar = scop.storages[storage];
      unsigned level = start.depthOf(scop.scopeOf(storage));
      bool restarts = use.writes && restartsInBody(request) &&
                      scalar.fitsInMemory && level + 1 == band.depth();
      sinks |= startedInBody.count(storage) > 0 ||
               (read.count(storage) > 0 && written.count(storage) > 0 &&
                (restarts ||
                 belongsInMemory(scalar, level, band.depth(), request.carry)));
    });
    if (!sinks)
      continue;
    starts.push_back(k);
    forEachRegister(start, scop, [&](unsigned storage, const Access &use) {
      if (use.writes)
        startedInBody.insert(storage);
    });
  }
  return starts;
}

/// `band` with `starts` as its first prologues, outermost first. They then run
/// in the order that they had on entry.
static Band withPrologues(const Band &band, const std::vector<size_t> &starts,
                          const Scop &scop) {
  Band sunk = band;
  sunk.statements.clear();
  std::set<std::pair<unsigned, size_t>> byLevel;
  for (size_t k : starts)
    byLevel.emplace(band.statements[k].ownDepth(), k);
  for (auto [level, k] : byLevel) {
    BandStatement &start = sunk.statements.emplace_back(band.statements[k]);
    start.placement = Placement::Once;
    start.level = level;
    start.domain = {};
  }
  for (size_t k = 0; k < band.statements.size(); ++k)
    if (!std::binary_search(starts.begin(), starts.end(), k))
      sunk.statements.push_back(band.statements[k]);

  // A start is no orphan where nothing that reads its register can run.
  std::vector<unsigned> readFrom(scop.storages.size(), kMaxDepth);
  for (size_t k = sunk.statements.size(); k-- > 0;) {
    BandStatement &statement = sunk.statements[k];
    forEachRegister(statement, scop, [&](unsigned storage, const Access &use) {
      if (use.writes && k < starts.size())
        statement.usedFrom = readFrom[storage];
    });
    forEachRegister(statement, scop, [&](unsigned storage, const Access &use) {
      if (use.reads)
        readFrom[storage] = std::min(readFrom[storage], statement.usedFrom);
    });
  }
  return sunk;
}

void poly::sinkStarts(Band &band, const Scop &scop, const Request &request,
                      Prover &prover) {
  if (request.carry == Carry::IterArgs && !restartsInBody(request))
    return;
  std::vector<size_t> starts = findStartsToSink(band, scop, request);
  if (starts.empty())
    return;
  Band sunk = withPrologues(band, starts, scop);
  if (request.emptyLoops == EmptyLoops::Keep)
    for (unsigned level = sunk.numEnclosing + 1; level < sunk.depth(); ++level)
      if (hasOrphans(sunk, level, prover))
        return;
  band = std::move(sunk);
}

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

static std::map<unsigned, Uses> findUses(const PerfectNest &perfect,
                                         const Scop &scop,
                                         const std::vector<bool> &isExpanded) {
  std::map<unsigned, Uses> registers;
  auto note = [&](const BandStatement &statement, size_t block) {
    for (const Access &access : scop.bodies[statement.id].accesses) {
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

  return registers;
}

/// Sets `carried` and `escaping`.
static void findCarried(PerfectNest &perfect, const Scop &scop,
                        const std::vector<bool> &isExpanded) {
  for (const auto &[storage, uses] : findUses(perfect, scop, isExpanded)) {
    if (uses.writers.empty())
      continue;
    bool escapes = !scop.isPrivate(storage) || uses.level <= perfect.numOutside;
    if (escapes)
      perfect.escaping.push_back({storage, uses.level});
    if (uses.level < perfect.loops.size() &&
        (escapes || !isFreshAtEachRead(uses, perfect)))
      perfect.carried.push_back({storage, uses.level});
  }
}

void poly::planCarrying(PerfectNest &perfect, const Scop &scop,
                        const std::vector<bool> &isExpanded,
                        const Request &request, Prover &prover) {
  findCarried(perfect, scop, isExpanded);
  perfect.restartsInBody = restartsInBody(request);
  std::set<unsigned> usedOnEntry;
  for (const BandStatement &start : perfect.starts)
    forEachRegister(start, scop, [&](unsigned storage, const Access &) {
      usedOnEntry.insert(storage);
    });
  for (auto [storage, level] : perfect.carried)
    if (scop.storages[storage].isTensor && scop.isPrivate(storage) &&
        usedOnEntry.count(storage) == 0)
      throw Refusal(
          "a carried tensor would restart in the body of its loop, "
          "which does not bufferize; bufferize first, or pass tensors=values");
  if (request.carry == Carry::IterArgs)
    return;
  uint64_t bytesLeft = request.maxScratchBytes;
  for (auto [storage, level] : perfect.carried) {
    if (usedOnEntry.count(storage) > 0 ||
        !belongsInMemory(scop.storages[storage], level, perfect.loops.size(),
                         request.carry))
      continue;
    Loops outer(perfect.loops.begin(),
                perfect.loops.begin() + (request.carry == Carry::Array
                                             ? level
                                             : perfect.numEnclosing));
    // The pipeline chooses arrays by itself.
    perfect.scratch.push_back(planScratch(
        storage, outer, scop, request.consumer.kind == Consumer::Kind::Tiling,
        bytesLeft, prover));
  }
}

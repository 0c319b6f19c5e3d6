#include "polyhedral/Stages/Split.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>
#include <map>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Splitting copies statements, so its depth is limited.
static constexpr unsigned kMaxSplits = 8;

namespace {

class Splitter {
public:
  Splitter(Dependences &dependences, Prover &prover)
      : scop(dependences.getScop()), dependences(dependences), prover(prover) {}

  /// Appends the parts of `band`, whose loops before `level` are settled.
  void split(Band band, unsigned level, std::vector<Band> &parts) {
    for (; level < band.depth() && numSplits < kMaxSplits; ++level) {
      if (!hasOrphans(band, level, prover))
        continue;
      std::vector<Band> pieces = peelOuterStatements(band, level);
      if (pieces.empty())
        pieces = partByEmptiness(band, level);
      if (pieces.empty())
        continue;
      ++numSplits;
      for (Band &piece : pieces)
        split(std::move(piece), level, parts);
      return;
    }
    parts.push_back(std::move(band));
  }

private:
  const std::vector<Access> &accessesOf(const BandStatement &statement) const {
    return scop.bodies[statement.id].accesses;
  }

  /// The statements of `band` that `isWanted` picks, with the loops and the
  /// repeated statements that they need.
  Band
  extract(const Band &band,
          const std::function<bool(const BandStatement &)> &isWanted) const {
    Band part = band;
    part.statements.clear();
    std::set<std::optional<unsigned>> needed;
    unsigned depth = 0;
    for (auto placed = band.statements.rbegin();
         placed != band.statements.rend(); ++placed) {
      const std::vector<Access> &accesses = accessesOf(*placed);
      auto computesValue = [&](const Access &access) {
        return access.writes && needed.count(access.storage) != 0;
      };
      if (placed->runsOnce()
              ? !isWanted(*placed)
              : std::none_of(accesses.begin(), accesses.end(), computesValue))
        continue;
      for (const Access &access : accesses)
        needed.insert(access.storage);
      depth = std::max(depth, placed->level);
      part.statements.push_back(*placed);
    }
    std::reverse(part.statements.begin(), part.statements.end());
    part.loops.resize(depth);
    return part;
  }

  /// Whether a private scalar whose scope has fewer than `depth` loops is
  /// written in one of the bands and used in the other.
  bool shareScalar(const Band &a, const Band &b, unsigned depth) const {
    struct Use {
      bool isWritten = false;
      std::set<const Band *> bands;
    };
    std::map<unsigned, Use> uses;
    for (const Band *band : {&a, &b})
      for (const BandStatement &statement : band->statements)
        for (const Access &access : accessesOf(statement)) {
          if (!access.storage || !scop.isPrivate(*access.storage) ||
              statement.depthOf(scop.scopeOf(*access.storage)) >= depth)
            continue;
          Use &use = uses[*access.storage];
          use.isWritten |= access.writes && statement.runsOnce();
          use.bands.insert(band);
        }
    return std::any_of(uses.begin(), uses.end(), [](const auto &entry) {
      return entry.second.isWritten && entry.second.bands.size() > 1;
    });
  }

  /// Whether nothing in `first` depends on something in `second`, both being
  /// parts of `whole`.
  bool canRunBefore(const Band &first, const Band &second, const Band &whole) {
    // A statement may stand in several places: its first and its last.
    std::map<unsigned, size_t> earliest, latest;
    for (size_t k = 0; k < whole.statements.size(); ++k) {
      earliest.emplace(whole.statements[k].id, k);
      latest[whole.statements[k].id] = k;
    }
    std::vector<StatementInstances> moved;
    moved.reserve(first.statements.size());
    for (const BandStatement &statement : first.statements)
      moved.emplace_back(statement, first.loops, statement.level);
    for (const BandStatement &statement : second.statements) {
      StatementInstances source(statement, second.loops, statement.level);
      for (const StatementInstances &sink : moved)
        if (dependences.mayPrecede(
                source, sink, std::min(source.depth, sink.depth),
                earliest[statement.id] < latest[sink.statement->id]))
          return false;
    }
    return true;
  }

  /// A statement further out than a counter that decides whether loop `level`
  /// is empty may find it empty in its first iteration only. All instances of
  /// such statements leave: prologues to the front, epilogues to the back.
  std::vector<Band> peelOuterStatements(const Band &band, unsigned level) {
    unsigned decided = Condition(runs(band.loops[level])).depth();
    std::vector<Band> pieces;
    for (int side : {-1, 0, 1}) {
      Band piece = extract(band, [&](const BandStatement &placed) {
        return side == (placed.level >= decided ? 0
                        : placed.isEpilogue     ? 1
                                                : -1);
      });
      if (!piece.statements.empty())
        pieces.push_back(std::move(piece));
    }
    for (size_t later = 1; later < pieces.size(); ++later)
      for (size_t earlier = 0; earlier < later; ++earlier)
        if (shareScalar(pieces[earlier], pieces[later], kMaxDepth) ||
            !canRunBefore(pieces[earlier], pieces[later], band))
          return {};
    return pieces.size() > 1 ? pieces : std::vector<Band>();
  }

  /// Parts the iterations in which loop `level` is empty from the others.
  std::vector<Band> partByEmptiness(const Band &band, unsigned level) {
    Clause hasTrips = runs(band.loops[level]);
    unsigned decided = Condition(hasTrips).depth();
    Band main = band;
    Band orphans = extract(band, [&](const BandStatement &placed) {
      return placed.level <= level;
    });
    for (BandStatement &statement : main.statements) {
      if (statement.runsOnce() && statement.level < decided)
        return {};
      if (statement.level >= decided && statement.level <= level)
        statement.domain.add(hasTrips);
    }
    for (BandStatement &statement : orphans.statements)
      if (statement.level >= decided)
        statement.domain.add(!hasTrips);
    if (shareScalar(orphans, main, decided))
      return {};
    bool goesFirst = canRunBefore(orphans, main, band);
    if (!goesFirst && !canRunBefore(main, orphans, band))
      return {};
    tighten(orphans, !hasTrips);
    return goesFirst ? std::vector{orphans, main} : std::vector{main, orphans};
  }

  /// Skips the iterations that `selection` rules out, where a bound or a test
  /// around the nest can say so.
  void tighten(Band &band, const Condition &selection) {
    unsigned depth = selection.depth();
    if (depth <= band.numEnclosing) {
      band.entry.add(selection);
      return;
    }
    const Clause &clause = selection.clauses().front();
    const Expr &expr = clause.constraints.front().expr;
    if (clause.isNegated || expr.hasDivision())
      return;
    Loop &loop = band.loops[depth - 1];
    const Expr::Term &counter = expr.terms()[shapeOf(expr).terms().size() - 1];
    Expr rest = expr - Expr(counter);
    // The loop may now be empty, which is safe: no statement that runs
    // once stands outside it.
    bool isUpper = counter.coefficient < 0;
    if (isUpper)
      loop.upper.push_back(rest.floorDiv(-counter.coefficient) + 1);
    else if (loop.step == 1)
      loop.lower.push_back((-rest).ceilDiv(counter.coefficient));
    dropSlackBounds(isUpper ? loop.upper : loop.lower, !isUpper,
                    iterationsOf(band.loops, depth - 1), prover);
  }

  const Scop &scop;
  Dependences &dependences;
  Prover &prover;
  unsigned numSplits = 0;
};

} // namespace

std::vector<Band> poly::splitOrphans(Band band, Dependences &dependences,
                                     Prover &prover) {
  std::vector<Band> parts;
  unsigned level = band.numEnclosing + 1;
  Splitter(dependences, prover).split(std::move(band), level, parts);
  return parts;
}

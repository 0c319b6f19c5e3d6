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
      : nest(dependences.getNest()), dependences(dependences), prover(prover) {}

  /// Appends the parts of `chain`, whose loops before `level` are settled.
  void split(Chain chain, unsigned level, std::vector<Chain> &parts) {
    for (; level < chain.depth() && numSplits < kMaxSplits; ++level) {
      if (!hasOrphans(chain, level, prover))
        continue;
      std::vector<Chain> pieces = peelOuterStatements(chain, level);
      if (pieces.empty())
        pieces = partByEmptiness(chain, level);
      if (pieces.empty())
        continue;
      ++numSplits;
      for (Chain &piece : pieces)
        split(std::move(piece), level, parts);
      return;
    }
    parts.push_back(std::move(chain));
  }

private:
  const std::vector<Access> &accessesOf(const Link &statement) const {
    return nest.actions[statement.action].accesses;
  }

  /// The statements of `chain` that `isWanted` picks, with the loops and the
  /// repeated statements that they need.
  Chain extract(const Chain &chain,
                const std::function<bool(const Link &)> &isWanted) const {
    Chain part = chain;
    part.statements.clear();
    std::set<std::optional<unsigned>> needed;
    unsigned depth = 0;
    for (auto link = chain.statements.rbegin(); link != chain.statements.rend();
         ++link) {
      const std::vector<Access> &accesses = accessesOf(*link);
      auto suppliesValue = [&](const Access &access) {
        return access.writes && needed.count(access.storage) != 0;
      };
      if (link->runsOnce()
              ? !isWanted(*link)
              : std::none_of(accesses.begin(), accesses.end(), suppliesValue))
        continue;
      for (const Access &access : accesses)
        needed.insert(access.storage);
      depth = std::max(depth, link->level);
      part.statements.push_back(*link);
    }
    std::reverse(part.statements.begin(), part.statements.end());
    part.loops.resize(depth);
    return part;
  }

  /// Whether a private scalar whose scope has fewer than `depth` loops is
  /// written in one of the chains and used in the other.
  bool shareScalar(const Chain &a, const Chain &b, unsigned depth) const {
    struct Use {
      bool isWritten = false;
      std::set<const Chain *> chains;
    };
    std::map<unsigned, Use> uses;
    for (const Chain *chain : {&a, &b})
      for (const Link &statement : chain->statements)
        for (const Access &access : accessesOf(statement)) {
          if (!access.storage || !nest.isPrivate(*access.storage) ||
              statement.depthOf(nest.scopeOf(*access.storage)) >= depth)
            continue;
          Use &use = uses[*access.storage];
          use.isWritten |= access.writes && statement.runsOnce();
          use.chains.insert(chain);
        }
    return std::any_of(uses.begin(), uses.end(), [](const auto &entry) {
      return entry.second.isWritten && entry.second.chains.size() > 1;
    });
  }

  /// Whether nothing in `first` depends on something in `second`, both being
  /// parts of `whole`.
  bool canRunBefore(const Chain &first, const Chain &second,
                    const Chain &whole) {
    std::map<unsigned, size_t> order;
    for (const Link &statement : whole.statements)
      order.emplace(statement.action, order.size());
    std::vector<Site> moved;
    moved.reserve(first.statements.size());
    for (const Link &statement : first.statements)
      moved.emplace_back(statement, first.loops, statement.level);
    for (const Link &statement : second.statements) {
      Site source(statement, second.loops, statement.level);
      for (const Site &sink : moved)
        if (dependences.mayPrecede(
                source, sink, std::min(source.depth, sink.depth),
                order[statement.action] < order[sink.statement->action]))
          return false;
    }
    return true;
  }

  /// A statement further out than a counter that decides whether loop `level`
  /// is empty may find it empty in its first iteration only. All instances of
  /// such statements leave: prologues to the front, epilogues to the back.
  std::vector<Chain> peelOuterStatements(const Chain &chain, unsigned level) {
    unsigned decided = Condition(runs(chain.loops[level])).depth();
    std::vector<Chain> pieces;
    for (int side : {-1, 0, 1}) {
      Chain piece = extract(chain, [&](const Link &link) {
        return side == (link.level >= decided ? 0 : link.isEpilogue ? 1 : -1);
      });
      if (!piece.statements.empty())
        pieces.push_back(std::move(piece));
    }
    for (size_t later = 1; later < pieces.size(); ++later)
      for (size_t earlier = 0; earlier < later; ++earlier)
        if (shareScalar(pieces[earlier], pieces[later], kMaxDepth) ||
            !canRunBefore(pieces[earlier], pieces[later], chain))
          return {};
    return pieces.size() > 1 ? pieces : std::vector<Chain>();
  }

  /// Parts the iterations in which loop `level` is empty from the others.
  std::vector<Chain> partByEmptiness(const Chain &chain, unsigned level) {
    Clause hasTrips = runs(chain.loops[level]);
    unsigned decided = Condition(hasTrips).depth();
    Chain main = chain;
    Chain orphans =
        extract(chain, [&](const Link &link) { return link.level <= level; });
    for (Link &statement : main.statements) {
      if (statement.runsOnce() && statement.level < decided)
        return {};
      if (statement.level >= decided && statement.level <= level)
        statement.domain.add(hasTrips);
    }
    for (Link &statement : orphans.statements)
      if (statement.level >= decided)
        statement.domain.add(!hasTrips);
    if (shareScalar(orphans, main, decided))
      return {};
    bool goesFirst = canRunBefore(orphans, main, chain);
    if (!goesFirst && !canRunBefore(main, orphans, chain))
      return {};
    tighten(orphans, !hasTrips);
    return goesFirst ? std::vector{orphans, main} : std::vector{main, orphans};
  }

  /// Skips the iterations that `selection` rules out, where a bound or a test
  /// around the nest can say so.
  void tighten(Chain &chain, const Condition &selection) {
    unsigned depth = selection.depth();
    if (depth <= chain.numEnclosing) {
      chain.entry.add(selection);
      return;
    }
    const Clause &clause = selection.clauses().front();
    const Expr &expr = clause.constraints.front().expr;
    if (clause.isNegated || expr.hasDivision())
      return;
    Loop &loop = chain.loops[depth - 1];
    const Expr::Term &counter = expr.terms()[shapeOf(expr).terms().size() - 1];
    Expr rest = expr - Expr(counter);
    // The loop may now be empty, which is harmless: no statement that runs
    // once stands outside it.
    bool isUpper = counter.coefficient < 0;
    if (isUpper)
      loop.upper.push_back(rest.floorDiv(-counter.coefficient) + 1);
    else if (loop.step == 1)
      loop.lower.push_back((-rest).ceilDiv(counter.coefficient));
    dropSlackBounds(isUpper ? loop.upper : loop.lower, !isUpper,
                    iterationsOf(chain.loops, depth - 1), prover);
  }

  const Nest &nest;
  Dependences &dependences;
  Prover &prover;
  unsigned numSplits = 0;
};

} // namespace

std::vector<Chain> poly::splitOrphans(Chain chain, Dependences &dependences,
                                      Prover &prover) {
  std::vector<Chain> parts;
  unsigned level = chain.numEnclosing + 1;
  Splitter(dependences, prover).split(std::move(chain), level, parts);
  return parts;
}

// Sinking keeps the order of the stores that still run, since `iv == lb` is the
// first iteration if it exists, and `iv == ub - step` the last. So it is right
// unless a store is lost, an effect is repeated, or a repeated load gives
// another value to something that minds. All sets here are `{ [i0, ...] }` over
// the whole band; a statement's own leaves the loops below it free.
#include "Legality/Hazards.h"

#include "Forms/BandAccesses.h"
#include "Forms/Branches.h"
#include "Legality/Traps.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using namespace polyperfect::legality;
using poly::Condition;
using poly::Expr;

namespace {

struct ModelledStatement : Statement {
  SmallVector<Access, 0> accesses;
};

class HazardSearch {
public:
  HazardSearch(BandDomains &domains, ArrayRef<Value> deadAfterwards,
               bool distinctArgs)
      : domains(domains), band(domains.getBand()),
        deadAfterwards(deadAfterwards) {
    for (const Statement &statement : findStatements(band)) {
      positions[statement.op] = statements.size();
      statements.push_back(
          {statement, readAccesses(domains, statement.op, distinctArgs)});
    }
    for (AffineForOp loop : band) {
      hulls.push_back(toSet(domains.getDomain(loop.getBody())));
      addEnds(loop);
    }
  }

  std::vector<Hazard> run() {
    for (const ModelledStatement &statement : statements)
      if (statement.position != Position::Body && statement.writes)
        findLosses(statement);
    for (const ModelledStatement &statement : statements)
      if (statement.position != Position::Body && !statement.getsGuard())
        findRepetitions(statement);
    return std::move(hazards);
  }

private:
  isl::set toSet(const Domain &domain) const {
    return domains.toSet(domain.condition);
  }

  void addEnds(AffineForOp loop) {
    AffineReader &reader = domains.getReader();
    Expr counter = reader.read(loop.getInductionVar()).value_or(0);
    auto equalsOne = [&](const Expr &expr, AffineBound bound) {
      isl::set any = domains.toSet(Condition::never());
      for (const Expr &limit : reader.read(bound.getMap(), bound.getOperands())
                                   .value_or(std::vector<Expr>()))
        any = any.unite(domains.toSet(poly::equal(expr, limit)));
      return any;
    };
    firsts.push_back(equalsOne(counter, loop.getLowerBound()));
    Expr next = counter + loop.getStepAsInt();
    Condition fits;
    for (const Expr &limit :
         reader.read(loop.getUpperBoundMap(), loop.getUpperBoundOperands())
             .value_or(std::vector<Expr>()))
      fits.add(poly::atMost(next, limit));
    lasts.push_back(
        equalsOne(next, loop.getUpperBound()).intersect(domains.toSet(fits)));
  }

  /// Frees the dimensions of `set` from `level` on.
  isl::set freeFrom(const isl::set &set, unsigned level) const {
    return domains.getIsl().manage(
        isl_set_eliminate(set.copy(), isl_dim_set, level, band.size() - level));
  }

  /// The iterations of the loops down to `level` that the guard of `statement`
  /// lets through.
  isl::set getGuard(const Statement &statement, unsigned level) const {
    isl::set passing = hulls[level];
    for (unsigned below = statement.level + 1;
         statement.getsGuard() && below <= level; ++below)
      passing = passing.intersect(statement.position == Position::Prologue
                                      ? firsts[below]
                                      : lasts[below]);
    return passing;
  }

  /// The iterations of the sunk band in which a part of `statement` runs.
  isl::set getRuns(const Statement &statement, const Domain &part) const {
    return getGuard(statement, band.size() - 1).intersect(toSet(part));
  }

  void add(Cause cause, Operation *op, const isl::set &iterations,
           unsigned depth) {
    if (iterations.is_empty())
      return;
    for (Hazard &known : hazards) {
      if (known.cause == cause && known.op == op) {
        known.iterations = known.iterations.unite(iterations).coalesce();
        return;
      }
    }
    hazards.push_back({cause, op, iterations, depth});
  }

  /// `{ [i0, ...] -> [time...] }`, in the order of the original band.
  isl::map getTime(const Statement &statement) const {
    size_t first = domains.getCountersAround().size();
    std::vector<Expr> time(2 * band.size());
    for (size_t level = 0; level <= statement.level; ++level)
      time[2 * level] = Expr::loop(first + level);
    time[2 * statement.level + 1] = static_cast<int64_t>(statement.position);
    time.back() = static_cast<int64_t>(positions.lookup(statement.op));
    return domains.toMap(time);
  }

  /// The iterations among `lost` in which something sees what `store` wrote.
  isl::set getObserved(const Statement &statement, const Access &store,
                       const isl::set &lost) const {
    if (!store.isElement)
      return lost;
    // These are `{ [i0, ...] -> [time...] }`.
    isl::map now = getTime(statement).intersect_domain(lost);
    isl::map reads = isl::map::empty(now.space()), overwrites = reads;
    isl::map later =
        domains.getIsl().manage(isl_map_lex_lt(now.range().space().release()));
    for (const ModelledStatement &other : statements) {
      for (const Access &access : other.accesses) {
        bool mayRead = !access.writes || !access.isElement;
        if (!store.mayAlias(access) ||
            !(mayRead || (access.domain.isExact &&
                          areConflictsExact(domains, store, access))))
          continue;
        isl::map times = findConflicts(domains, store, access)
                             .intersect_domain(lost)
                             .intersect_range(toSet(access.domain))
                             .apply_range(getTime(other));
        // Within one statement, only a read is taken to come later.
        if (mayRead)
          reads =
              reads.unite(times.intersect(now.apply_range(later).unite(now)));
        else
          overwrites =
              overwrites.unite(times.intersect(now.apply_range(later)));
      }
    }
    isl::set observed = reads.subtract(overwrites.apply_range(later)).domain();
    if (llvm::is_contained(deadAfterwards, store.memref))
      return observed;
    return observed.unite(lost.subtract(overwrites.domain()));
  }

  void findLosses(const ModelledStatement &statement) {
    isl::set runs =
        freeFrom(getGuard(statement, band.size() - 1), statement.level + 1);
    isl::set lost = domains.toSet(Condition::never());
    for (const Access &access : statement.accesses) {
      isl::set missing = toSet(access.domain).subtract(runs).coalesce();
      if ((access.writes || statement.op->getNumResults() > 0) &&
          !missing.is_empty())
        lost = lost.unite(getObserved(statement, access, missing));
    }
    for (unsigned level = statement.level + 1;
         level < band.size() && !lost.is_empty(); ++level) {
      isl::set reached = lost.intersect(getGuard(statement, level - 1));
      isl::set entered = freeFrom(hulls[level], level);
      add(Cause::EmptyLoop, band[level], reached.subtract(entered), level);
      add(Cause::UnevenStep, band[level],
          reached.intersect(entered).subtract(
              freeFrom(getGuard(statement, level), level)),
          level);
    }
  }

  void findRepetitions(const ModelledStatement &statement) {
    isl::map later = domains.getOrder(statement.level + 1);
    if (statement.writes || hasEffect<MemoryEffects::Allocate>(statement.op)) {
      isl::set again = hulls.back().apply(later).intersect(hulls.back());
      isl::set acts = hulls.back();
      if (statement.writes) {
        acts = domains.toSet(Condition::never());
        for (const Access &access : statement.accesses)
          if (access.writes)
            acts = acts.unite(toSet(access.domain));
      }
      add(Cause::RepeatedEffect, statement.op, again.intersect(acts),
          band.size());
    }

    // A prologue's load sees too many stores, and an epilogue's too few.
    bool isPrologue = statement.position == Position::Prologue;
    size_t position = positions.lookup(statement.op);
    ArrayRef<ModelledStatement> writers =
        isPrologue ? ArrayRef(statements).drop_front(position + 1)
                   : ArrayRef(statements).take_front(position);
    isl::map fromWriter = isPrologue ? later : later.reverse();
    isl::set stale = domains.toSet(Condition::never());
    for (const Access &load : statement.accesses)
      for (const ModelledStatement &writer : writers)
        for (const Access &store : writer.accesses)
          if (!load.writes && store.writes && store.mayAlias(load))
            stale =
                stale.unite(getRuns(writer, store.domain)
                                .apply(findConflicts(domains, store, load)
                                           .intersect(fromWriter))
                                .intersect(getRuns(statement, load.domain)));
    if (!stale.is_empty())
      followWrongValue(statement, stale.coalesce());
  }

  /// Finds what minds that the results of `source` are wrong in `stale`.
  void followWrongValue(const Statement &source, const isl::set &stale) {
    DenseSet<Operation *> wrong{source.op};
    for (const ModelledStatement &statement :
         ArrayRef(statements).drop_front(positions.lookup(source.op) + 1)) {
      statement.op->walk<WalkOrder::PreOrder>([&](Operation *op) {
        auto isWrong = [&](Value value) {
          return wrong.contains(value.getDefiningOp());
        };
        // A wrong operand of a region's owner or yield spoils the whole owner.
        if (llvm::none_of(op->getOperands(), isWrong) &&
            !wrong.contains(op->getParentOp()))
          return;
        wrong.insert(op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp()
                                                           : op);
        bool writes = llvm::any_of(statement.accesses, [&](const Access &a) {
          return a.op == op && a.writes;
        });
        // A loop may pass what it yields to any of its operations.
        bool repeats = op->hasTrait<OpTrait::IsTerminator>() &&
                       !isBranch(op->getParentOp());
        if (!writes && !repeats && !mayTrap(op, isWrong))
          return;
        isl::set where = stale.intersect(
            getRuns(statement, domains.getDomain(op->getBlock())));
        if (writes || (repeats && statement.writes))
          add(Cause::OverwrittenLoad, source.op, where, band.size());
        else
          add(Cause::PossibleTrap, op, where, band.size());
      });
    }
  }

  BandDomains &domains;
  Band band;
  ArrayRef<Value> deadAfterwards;
  std::vector<ModelledStatement> statements;
  DenseMap<Operation *, size_t> positions;
  /// For each loop: its iterations, `iv == lb`, and `iv == ub - step`.
  std::vector<isl::set> hulls, firsts, lasts;
  std::vector<Hazard> hazards;
};

} // namespace

std::vector<Hazard> legality::findHazards(BandDomains &domains,
                                          ArrayRef<Value> deadAfterwards,
                                          bool distinctArgs) {
  return HazardSearch(domains, deadAfterwards, distinctArgs).run();
}

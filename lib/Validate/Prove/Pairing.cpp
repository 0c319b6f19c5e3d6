#include "Validate/Prove/Pairing.h"

#include "Validate/Prove/RedundantStores.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "polyhedral/Isl/Coalesce.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

namespace {

/// Takes the effects of `after` in order, and gives each the first effect of
/// `before` that fits and has instances left.
class EffectPairer {
public:
  EffectPairer(const Program &before, ValueEquality &equality,
               InstanceGuesser &guesser)
      : context(before.context), equality(equality), guesser(guesser) {
    for (const Statement &statement : before.statements)
      if (isLiveEffect(statement))
        unpaired.push_back({&statement, statement.domain});
  }

  static bool isLiveEffect(const Statement &statement) {
    return statement.kind == Statement::Kind::Effect &&
           !statement.domain.is_empty();
  }

  /// Returns what is in the way, if anything.
  std::optional<Obstacle> pair(const Runs &now);
  /// For a store whose instances have holes where it is overwritten at once.
  bool pairAroundHoles(const Runs &now);
  /// For a store that stands for several of the same cells.
  bool pairInParts(const Runs &now);
  Pairing finish();

private:
  isl::set findStray(const Runs &now) const;
  bool tryCandidate(Runs &old, const Runs &now);
  bool tryWholeRanks(Runs &old, const Runs &now);
  bool tryHoisting(Runs &old, const Statement &now);
  bool tryBijection(Runs &old, const Runs &now, const Correspondence &guess,
                    bool mustCover);
  bool accept(const Statement &old, const Statement &now,
              const isl::map &instances);

  const poly::IslContext &context;
  ValueEquality &equality;
  InstanceGuesser &guesser;
  std::vector<Runs> unpaired;
  std::vector<Pair> pairs;
};

/// A test that needs no isl, to keep hopeless candidates from the guesses.
bool areAlike(const Statement &old, const Statement &now) {
  if (!old.element || !now.element || old.isStore() != now.isStore())
    return old.op->getName() == now.op->getName() &&
           old.op->getOperandTypes() == now.op->getOperandTypes() &&
           old.op->getResultTypes() == now.op->getResultTypes();
  Value memref = getComparedMemRef(old, now);
  if (!memref)
    return false;
  std::optional<unsigned> a = getArgumentPosition(memref),
                          b = getArgumentPosition(now.element->memref);
  return !a || !b || a == b;
}

bool haveDisjointSubscripts(const Statement &old, const Statement &now) {
  std::optional<isl::map> same = findSameSubscripts(old, now);
  return same && same->is_empty();
}

bool EffectPairer::accept(const Statement &old, const Statement &now,
                          const isl::map &instances) {
  if (!equality.attempt([&] {
        return equality.haveEqualPredicates(*old.site, *now.site, instances) &&
               equality.haveEqualInputs(old.op, now.op, instances);
      }))
    return false;
  equality.pairedEffects[now.op] = old.op;
  pairs.push_back({&old, &now, instances});
  return true;
}

bool EffectPairer::tryBijection(Runs &old, const Runs &now,
                                const Correspondence &guess, bool mustCover) {
  if (!guess.isOneToOne || !now.instances.is_subset(guess.instances.range()))
    return false;
  isl::set covered = guess.instances.domain();
  bool isUntouched = old.instances.get() == old.statement->domain.get();
  if (old.instances.is_subset(covered) != mustCover ||
      (!isUntouched && !covered.is_subset(old.instances)) ||
      !accept(*old.statement, *now.statement, guess.instances))
    return false;
  old.instances = mustCover ? isl::set::empty(covered.space())
                            : poly::coalesced(old.instances.subtract(covered));
  return true;
}

// The buffers of different iterations never live at the same time, and start
// with undefined content, so one buffer from further out can stand for them.
bool EffectPairer::tryHoisting(Runs &old, const Statement &now) {
  const Statement &statement = *old.statement;
  isl::map instances =
      guesser
          .guess(Guess::SameVariables, statement.domain, *now.site, now.domain)
          .instances;
  if (!statement.domain.is_subset(instances.domain()) ||
      (now.op->getNumOperands() != 0 &&
       !(now.domain.is_subset(instances.range()) &&
         statement.site->predicates.empty())) ||
      !equality.attempt([&] {
        return equality.haveEqualInputs(statement.op, now.op, instances);
      }))
    return false;
  equality.pairedEffects[now.op] = statement.op;
  pairs.push_back({&statement, &now, instances});
  old.instances = isl::set::empty(old.instances.space());
  return true;
}

// Instances that were taken away leave holes, which would shift the ranks.
bool EffectPairer::tryWholeRanks(Runs &old, const Runs &now) {
  const Site &from = *old.statement->site, &to = *now.statement->site;
  if (old.instances.get() == from.domain.get() &&
      now.instances.get() == to.domain.get())
    return false;
  const Correspondence &whole =
      guesser.guess(Guess::SameRanks, from.domain, to, to.domain);
  if (!whole.isOneToOne)
    return false;
  Correspondence part{
      poly::coalesced(whole.instances.intersect_domain(old.instances)
                          .intersect_range(now.instances)),
      true};
  return tryBijection(old, now, part, true) ||
         tryBijection(old, now, part, false);
}

bool EffectPairer::tryCandidate(Runs &old, const Runs &now) {
  const Statement &statement = *old.statement;
  // Further in, it would not live as long.
  if (isa<memref::AllocaOp>(now.statement->op) &&
      now.statement->site->getDepth() > statement.site->getDepth())
    return false;
  if (isa<memref::AllocaOp>(now.statement->op) &&
      now.statement->site->predicates.empty())
    return tryHoisting(old, *now.statement);
  for (bool mustCover : {true, false})
    for (Guess guess : kGuesses)
      if (tryBijection(old, now,
                       guesser.guess(guess, old.instances, *now.statement->site,
                                     now.instances),
                       mustCover))
        return true;
  auto tryGuess = [&](const Correspondence &guess) {
    return tryBijection(old, now, guess, true) ||
           tryBijection(old, now, guess, false);
  };
  if (tryWholeRanks(old, now))
    return true;
  if (tryGuess(guesser.guessByAccesses(old, now)))
    return true;
  std::optional<isl::map> sameCell =
      findSameSubscripts(statement, *now.statement);
  if (!sameCell)
    return false;
  // With the outer counters, the cell tells the instance of a split loop.
  sameCell =
      sameCell->intersect_domain(old.instances).intersect_range(now.instances);
  unsigned from = statement.site->getDepth(),
           to = now.statement->site->getDepth();
  for (unsigned shared = 0; shared < std::min(from, to); ++shared) {
    isl::map instances = poly::coalesced(
        sameCell->intersect(equateLeading(context, from, to, shared)));
    if (instances.is_bijective())
      return tryGuess({instances, true});
  }
  // A sum that stays in a register is stored once, in place of the last store.
  if (!statement.isStore() || from <= to)
    return false;
  for (unsigned shared : {to, 0U}) {
    isl::map last = poly::coalesced(
        sameCell->intersect(equateLeading(context, from, to, shared))
            .reverse()
            .lexmax()
            .reverse());
    if (now.instances.is_subset(last.range()))
      return tryGuess({last, last.is_bijective()});
  }
  return false;
}

/// The instances of a store for whose cell no store of the original is left.
isl::set EffectPairer::findStray(const Runs &now) const {
  isl::set stray = now.instances;
  for (const Runs &old : unpaired)
    if (areAlike(*old.statement, *now.statement))
      if (auto sameCell = findSameSubscripts(*old.statement, *now.statement))
        stray = stray.subtract(old.instances.apply(*sameCell));
  return stray;
}

std::optional<Obstacle> EffectPairer::pair(const Runs &now) {
  std::optional<Obstacle> obstacle;
  for (auto old = unpaired.begin(); old != unpaired.end(); ++old) {
    if (!areAlike(*old->statement, *now.statement) ||
        (obstacle && haveDisjointSubscripts(*old->statement, *now.statement)))
      continue;
    equality.mismatch.reset();
    if (tryCandidate(*old, now)) {
      if (old->instances.is_empty())
        unpaired.erase(old);
      return std::nullopt;
    }
    if (obstacle)
      continue;
    // The first candidate is the likeliest, so its failure is the one to tell.
    obstacle = equality.mismatch;
    if (!obstacle) {
      isl::map same = guesser
                          .guess(Guess::SameVariables, old->instances,
                                 *now.statement->site, now.instances)
                          .instances;
      isl::set sizes =
          old->instances.subtract(same.domain())
              .params()
              .unite(now.instances.subtract(same.range()).params());
      obstacle = Obstacle{"the runs of " + quoteName(now.statement->op) +
                              " cannot be paired one to one",
                          old->statement->op, now.statement->op,
                          sizes.is_empty() ? now.instances.params() : sizes};
    }
    if (!obstacle->beforeOp)
      obstacle->beforeOp = old->statement->op;
    if (!obstacle->afterOp)
      obstacle->afterOp = now.statement->op;
  }
  // A store to a cell that the original leaves alone tells the sizes best.
  if (obstacle && now.statement->subscripts)
    if (isl::set stray = findStray(now); !stray.is_empty())
      obstacle->sizes = stray.params();
  return obstacle.value_or(Obstacle{
      quoteName(now.statement->op) + " has no counterpart in the original",
      nullptr, now.statement->op, now.instances.params()});
}

bool EffectPairer::pairAroundHoles(const Runs &now) {
  for (Runs &old : unpaired)
    if (areAlike(*old.statement, *now.statement) && tryWholeRanks(old, now))
      return true;
  return !pair(now);
}

// Where several ran, the value of the last one stays.
bool EffectPairer::pairInParts(const Runs &now) {
  isl::set rest = now.instances;
  for (Runs &old : llvm::reverse(unpaired)) {
    if (!old.statement->isStore() || !areAlike(*old.statement, *now.statement))
      continue;
    std::optional<isl::map> sameCell =
        findSameSubscripts(*old.statement, *now.statement);
    if (!sameCell)
      continue;
    isl::set part =
        poly::coalesced(old.instances.apply(*sameCell).intersect(rest));
    if (!part.is_empty() && tryCandidate(old, {now.statement, part}))
      rest = poly::coalesced(rest.subtract(part));
  }
  return rest.is_empty();
}

Pairing EffectPairer::finish() {
  Pairing result{std::move(pairs), {}};
  for (const Runs &old : unpaired) {
    if (old.instances.is_empty())
      continue;
    if (old.statement->isStore())
      result.lostStores.push_back(old);
    else if (!isa<memref::AllocaOp>(old.statement->op))
      throw describeLoss(old);
  }
  return result;
}

} // namespace

Obstacle validate::describeLoss(const Runs &runs) {
  return {"some runs of " + quoteName(runs.statement->op) +
              " have no counterpart in the transformed code",
          runs.statement->op, nullptr, runs.instances.params()};
}

Pairing validate::pairEffects(const Program &before, Dataflow &after,
                              ValueEquality &equality,
                              InstanceGuesser &guesser) {
  EffectPairer pairer(before, equality, guesser);
  for (const Statement &now : after.program.statements) {
    if (!EffectPairer::isLiveEffect(now))
      continue;
    after.program.turnTo(now.op);
    std::optional<Obstacle> obstacle = pairer.pair({&now, now.domain});
    if (!obstacle)
      continue;
    // A store of a select may stand for one store for each of its arms.
    Sources arms = now.isStore() ? after.findRegisterSources(now) : Sources();
    if (arms.size() < 2) {
      if (!now.isStore() || !pairer.pairInParts({&now, now.domain}))
        throw std::move(*obstacle);
      continue;
    }
    // What it writes does not matter where it is overwritten at once.
    isl::set dead = findOverwrittenAtOnce(after.program, now),
             live = poly::coalesced(now.domain.subtract(dead));
    if (!dead.is_empty() &&
        (live.is_empty() || pairer.pairAroundHoles({&now, live})))
      continue;
    for (const Source &arm : arms) {
      isl::set part = poly::coalesced(arm.instances.domain().intersect(live));
      if (!part.is_empty() && pairer.pair({&now, part}) &&
          !pairer.pairInParts({&now, part}))
        throw std::move(*obstacle);
    }
  }
  return pairer.finish();
}

const OrderChecker::Outline &OrderChecker::getOutline(const Pair &pair) {
  const isl::map &instances = pair.instances;
  if (auto found = outlines.find(instances.get()); found != outlines.end())
    return found->second;
  unsigned from = instances.domain_tuple_dim(),
           to = instances.range_tuple_dim(), count = std::min(from, to);
  while (count > 0 &&
         !instances.is_subset(equateLeading(before.context, from, to, count)))
    --count;
  keys.push_back(instances);
  return outlines[instances.get()] = {count, instances.range()};
}

std::optional<isl::map> OrderChecker::findInversions(const Pair &first,
                                                     const Pair &second) {
  unsigned oldLevel = before.getOrderLevel(first.before->op, second.before->op),
           nowLevel = after.getOrderLevel(second.after->op, first.after->op);
  if (oldLevel == 0 || nowLevel == 0)
    return std::nullopt;
  auto key = std::tuple(first.instances.get(), second.instances.get(), oldLevel,
                        nowLevel);
  if (auto found = inversions.find(key); found != inversions.end())
    return found->second;
  const Outline &one = getOutline(first), &other = getOutline(second);
  // A loop around both, whose variable both keep, orders them alike on the two
  // sides. So they can only swap within one of its iterations.
  unsigned kept = std::min(
      {oldLevel / 2, nowLevel / 2, one.keptVariables, other.keptVariables});
  if (oldLevel == 2 * kept || nowLevel == 2 * kept)
    return std::nullopt;
  // The images empty most pieces of the order, before any is projected.
  isl::map later = after.getPrecedence(second.after->op, first.after->op, kept)
                       .reverse()
                       .intersect_domain(one.image)
                       .intersect_range(other.image);
  isl::map inverted = first.instances.apply_range(later)
                          .apply_range(second.instances.reverse())
                          .intersect(before.getPrecedence(
                              first.before->op, second.before->op, kept));
  keys.insert(keys.end(), {first.instances, second.instances});
  return inversions[key] =
             inverted.is_empty() ? std::nullopt : std::optional(inverted);
}

/// Whether the two may conflict, as far as can be told without isl.
static bool mayConflict(const Program &program, const Statement &first,
                        const Statement &second) {
  for (const Access &a : first.accesses)
    for (const Access &b : second.accesses)
      if ((a.writes || b.writes) && program.mayOverlap(a, b))
        return true;
  return false;
}

// Paired statements have equal operands, so the original's conflicts are all.
void OrderChecker::checkConflicts(const Pair &one, const Pair &other) {
  if (!mayConflict(before, *one.before, *other.before))
    return;
  after.turnTo(one.after->op);
  for (auto [first, second] : {std::pair(&one, &other), {&other, &one}}) {
    std::optional<isl::map> inverted = findInversions(*first, *second);
    if (!inverted)
      continue;
    isl::map broken = inverted->intersect(
        *before.findOverlap(*first->before, *second->before));
    if (!broken.is_empty())
      throw Obstacle{quoteName(first->before->op) + " and " +
                         quoteName(second->before->op) +
                         " may touch the same memory, and change their order",
                     first->before->op, second->after->op,
                     broken.domain().params()};
  }
}

void OrderChecker::checkAssumptions(ArrayRef<Pair> assumed,
                                    ArrayRef<Pair> effects) {
  for (const Pair &pair : assumed) {
    if (pair.before->kind == Statement::Kind::Read)
      for (const Pair &effect : effects)
        checkConflicts(pair, effect);
    if (pair.before->kind == Statement::Kind::Effect &&
        llvm::none_of(effects, [&](const Pair &effect) {
          return effect.before == pair.before && effect.after == pair.after &&
                 pair.instances.is_subset(effect.instances);
        }))
      throw Obstacle{"the result of another run of " +
                         quoteName(pair.before->op) + " may be used",
                     pair.before->op, pair.after->op,
                     pair.instances.domain().params()};
  }
}

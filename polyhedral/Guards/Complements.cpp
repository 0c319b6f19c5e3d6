#include "polyhedral/Guards/Complements.h"

#include "polyhedral/Affine/Integers.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// For one pair of constraints.
static constexpr unsigned kMaxOperandsTried = 16;
/// A guard is compared with this many after it.
static constexpr size_t kMaxNeighbours = 4;

/// Whether `gap` is 0 for some choice among the operands of its minima and
/// maxima. It spares the prover the pairs that cannot be complements.
static bool mayVanish(const Expr &gap, const Parameters &parameters,
                      unsigned &triesLeft) {
  std::optional<unsigned> last;
  gap.forEachVariable([&](const Expr::Term &term) {
    if (term.kind == Expr::Kind::Parameter &&
        parameters.getDefinition(term.number))
      last = std::max<unsigned>(last.value_or(0), term.number);
  });
  if (!last)
    return gap == 0;
  for (const Expr &operand : parameters.getDefinition(*last)->operands) {
    if (triesLeft == 0)
      break;
    auto choose = [&](Expr::Kind kind, unsigned position) {
      return kind == Expr::Kind::Loop ? Expr::loop(position)
             : position == *last      ? operand
                                      : Expr::parameter(position);
    };
    if (mayVanish(gap.rewrite(choose), parameters, --triesLeft))
      return true;
  }
  return false;
}

/// Whether `a + b` has no counter, without building that sum.
static bool haveOppositeCounters(const Expr &a, const Expr &b) {
  auto cancels = [](const Expr &one, const Expr &other) {
    return std::all_of(
        one.terms().begin(), one.terms().end(), [&](const Expr::Term &term) {
          return term.kind != Expr::Kind::Loop ||
                 std::any_of(other.terms().begin(), other.terms().end(),
                             [&](const Expr::Term &match) {
                               return match.kind == term.kind &&
                                      match.number == term.number &&
                                      match.coefficient == -term.coefficient;
                             });
        });
  };
  return cancels(a, b) && cancels(b, a);
}

static bool mayBeComplements(const Clause &a, const Clause &b,
                             const Parameters &parameters) try {
  const Constraint &first = a.constraints.front(),
                   &second = b.constraints.front();
  if (a.isNegated || b.isNegated || first.isEquality || second.isEquality ||
      !haveOppositeCounters(first.expr, second.expr))
    return false;
  Expr gap = first.expr + second.expr + 1;
  unsigned triesLeft = kMaxOperandsTried;
  return !gap.isConstant() && gap.depth() == 0 &&
         mayVanish(gap, parameters, triesLeft);
} catch (const Overflow &) {
  return false;
}

/// Puts `other` in the place of `clause` in all guards, so that they still
/// share it, or else in none.
static bool replaceEverywhere(std::vector<Block> &blocks, const Clause &clause,
                              const Clause &other, const Condition &known,
                              Prover &prover) {
  Clause opposite = !clause;
  if (std::any_of(blocks.begin(), blocks.end(), [&](const Block &block) {
        return block.guard.contains(opposite);
      }))
    return false;
  std::vector<std::pair<Block *, Condition>> changes;
  for (Block &block : blocks) {
    if (!block.guard.contains(clause))
      continue;
    Condition changed;
    for (const Clause &own : block.guard.clauses())
      changed.add(own == clause ? other : own);
    if (!prover.implies(known, changed, clause) ||
        !prover.implies(known, block.guard, other))
      return false;
    changes.emplace_back(&block, std::move(changed));
  }
  for (auto &[block, guard] : changes)
    block->guard = std::move(guard);
  return true;
}

/// The earlier guard changes if it can: a sibling ends where the next one
/// starts.
static void alignPair(std::vector<Block> &blocks, const Condition &earlier,
                      const Condition &later, const Condition &known,
                      Prover &prover) {
  for (const Clause &a : earlier.clauses())
    for (const Clause &b : later.clauses())
      if (mayBeComplements(a, b, prover.getParameters()) &&
          (replaceEverywhere(blocks, Clause(a), !b, known, prover) ||
           replaceEverywhere(blocks, Clause(b), !a, known, prover)))
        return;
}

void poly::alignComplements(std::vector<Block> &blocks, const Condition &known,
                            Prover &prover) {
  const Parameters &parameters = prover.getParameters();
  if (parameters.size() == parameters.getNumInputs())
    return;
  for (size_t first = 0; first < blocks.size(); ++first)
    for (size_t second = first + 1;
         second < blocks.size() && second - first <= kMaxNeighbours &&
         !blocks[second].guard.isAlways();
         ++second)
      alignPair(blocks, blocks[first].guard, blocks[second].guard, known,
                prover);
}

#include "polyhedral/Guards/Samples.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Guards/GuardSpec.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr unsigned kMaxCombinationQuestions = 512;
/// The other points are left for counterexamples.
static constexpr size_t kMaxCombinations = 128;

bool poly::trySearch(Prover &prover, const std::function<void()> &search) try {
  return prover.getIsl().withinBudget(search);
} catch (const SearchTooLarge &) {
  return false;
} catch (const Overflow &) {
  return false;
}

Samples::Samples(const PerfectNest &perfect,
                 const std::vector<unsigned> &blocks, Condition within,
                 Prover &prover)
    : perfect(perfect), within(std::move(within)), prover(prover) {
  Condition region = perfect.guardLog.hull & this->within;
  std::vector<Witness> first;
  for (unsigned block : blocks) {
    Witness point = prover.findPoint(region & perfect.blocks[block].required);
    if (point.feasibility == Feasibility::Unknown)
      throw SearchTooLarge();
    if (point.feasibility == Feasibility::Empty)
      continue;
    this->blocks.push_back(block);
    first.push_back(complete(std::move(point)));
  }
  required = allowed = std::vector<Points>(first.size());
  proved.resize(first.size());
  for (Witness &point : first)
    if (isNewCombination(point))
      add(std::move(point));
}

/// A variable that the point's question lacks is free.
Witness Samples::complete(Witness point) const {
  point.loops.resize(perfect.loops.size());
  point.parameters.resize(prover.getParameters().size());
  return point;
}

void Samples::add(Witness point) {
  if (size() == Points().size())
    throw SearchTooLarge();
  for (size_t k = 0; k < blocks.size(); ++k) {
    const Block &block = perfect.blocks[blocks[k]];
    required[k][size()] = block.required.holdsAt(point.loops, point.parameters);
    allowed[k][size()] = block.allowed.holdsAt(point.loops, point.parameters);
  }
  points.push_back(std::move(point));
}

bool Samples::isNewCombination(const Witness &point) const {
  Points alike = getAll();
  auto keep = [&](const Condition &condition, const Points &members) {
    alike &=
        condition.holdsAt(point.loops, point.parameters) ? members : ~members;
  };
  for (size_t k = 0; k < blocks.size(); ++k) {
    keep(perfect.blocks[blocks[k]].required, required[k]);
    keep(perfect.blocks[blocks[k]].allowed, allowed[k]);
  }
  return alike.none();
}

Samples::Points Samples::select(const Clause &test) const {
  prover.getIsl().charge(1 + size() / 16);
  Points members;
  for (size_t k = 0; k < size(); ++k)
    members[k] = test.holdsAt(points[k].loops, points[k].parameters);
  return members;
}

bool Samples::verify(size_t position, const Condition &guard) {
  if (proved[position] == guard)
    return true;
  Witness point =
      findCounterexample(guard, {perfect, perfect.blocks[blocks[position]]},
                         prover, within)
          .point;
  if (point.feasibility == Feasibility::Unknown)
    throw SearchTooLarge();
  if (point.feasibility == Feasibility::Empty) {
    proved[position] = guard;
    return true;
  }
  add(complete(std::move(point)));
  return false;
}

/// `point` is in `region`. Visits the parts into which the clauses from `next`
/// on cut that.
void Samples::split(const Condition &region, const Witness &point,
                    const std::vector<Clause> &clauses, size_t next,
                    unsigned &questionsLeft) {
  if (size() < kMaxCombinations && isNewCombination(point))
    add(point);
  Condition common = region;
  for (size_t k = next; k < clauses.size() && questionsLeft > 0; ++k) {
    --questionsLeft;
    Clause own = clauses[k].holdsAt(point.loops, point.parameters)
                     ? clauses[k]
                     : !clauses[k];
    Condition beside = common & !own;
    Witness other = prover.findPoint(beside);
    if (other.feasibility != Feasibility::Feasible)
      continue;
    split(beside, complete(std::move(other)), clauses, k + 1, questionsLeft);
    common.add(own);
  }
}

void Samples::addCombinations() {
  std::vector<Clause> clauses;
  auto isListed = [&](const Clause &clause) {
    return std::find(clauses.begin(), clauses.end(), clause) != clauses.end();
  };
  for (unsigned block : blocks)
    for (const Condition *set :
         {&perfect.blocks[block].required, &perfect.blocks[block].allowed})
      for (const Clause &clause : set->clauses())
        if (!isListed(clause) && !isListed(!clause))
          clauses.push_back(clause);
  unsigned questionsLeft = kMaxCombinationQuestions;
  if (!points.empty())
    split(perfect.guardLog.hull & within, Witness(points.front()), clauses, 0,
          questionsLeft);
}

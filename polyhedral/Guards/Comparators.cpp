#include "polyhedral/Guards/Comparators.h"

#include "polyhedral/Guards/Samples.h"
#include "polyhedral/Guards/Simplify.h"

#include <algorithm>
#include <climits>
#include <tuple>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

/// After this many steps the set cover takes the best that it has.
static constexpr unsigned kMaxCoverSteps = 400;
/// A wide search compares each counter with this many variables at most.
static constexpr size_t kMaxComparedVariables = 10;

namespace {

/// The tests that the guards of some blocks may use.
class Candidates {
public:
  Candidates(const Condition &hull, Prover &prover)
      : hull(hull), prover(prover) {}

  void addGuard(const Condition &guard) {
    Clause conjunction({}, false);
    for (const Clause &clause : guard.clauses()) {
      add(clause);
      if (clause.isNegated)
        add(tighten(clause));
      else
        conjunction.constraints.push_back(clause.constraints.front());
    }
    // The `else` of a conjunction is a disjunction, which its parts cannot
    // give.
    if (conjunction.constraints.size() > 1)
      add(tighten(conjunction));
    addVariants(guard);
  }

  void addVariants(const Condition &condition) {
    for (const Clause &clause : condition.clauses())
      for (const Constraint &constraint : clause.constraints) {
        const Expr &expr = constraint.expr;
        add(equal(expr, 0));
        add(equal(expr, -1));
        add(constraint);
        addComparisons(expr - expr.constant());
      }
  }

  void addPairs() {
    std::set<Expr> variables;
    hull.forEachVariable([&](const Expr::Term &term) {
      if (variables.size() < kMaxComparedVariables)
        variables.insert(Expr(Expr::Term{term.kind, term.number, nullptr, 1}));
    });
    for (const Expr &counter : variables) {
      addComparisons(counter);
      for (const Expr &other : variables)
        if (other.depth() < counter.depth())
          addComparisons(counter - other);
    }
  }

  std::vector<Clause> tests;

private:
  void add(const Clause &test) {
    auto isListed = [&](const Clause &clause) {
      return std::find(tests.begin(), tests.end(), clause) != tests.end();
    };
    if (!test.constraints.front().expr.isConstant() && !isListed(test) &&
        !isListed(!test))
      tests.push_back(test);
  }

  void addComparisons(const Expr &difference) {
    add(equal(difference, 0));
    add(below(difference, 0));
    add(below(0, difference));
  }

  /// `clause` with an equality for each inequality that can only just hold.
  Clause tighten(Clause clause) {
    for (Constraint &constraint : clause.constraints)
      if (!constraint.isEquality &&
          prover.implies(hull, atMost(constraint.expr, 0)))
        constraint = equal(constraint.expr, 0);
    return clause;
  }

  const Condition &hull;
  Prover &prover;
};

/// Finds cheap tests that rule out, for each block, the samples at which it is
/// not allowed. It branches on the sample that the fewest tests rule out.
class ComparatorCover {
public:
  using Points = Samples::Points;

  /// The parts in `paid` cost nothing.
  ComparatorCover(const Samples &samples, const std::vector<Clause> &tests,
                  const std::vector<Circuit::Parts> &parts,
                  const Circuit &circuit, const Circuit::Parts &paid,
                  const IslContext &isl)
      : tests(tests), parts(parts), circuit(circuit), isl(isl),
        uses(tests.size()), isBarred(tests.size()) {
    for (unsigned part : paid)
      ++numUsers[part];
    for (size_t block = 0; block < samples.getBlocks().size(); ++block)
      forbidden.push_back(samples.getAll() & ~samples.getAllowed(block));
    for (size_t test = 0; test < tests.size(); ++test) {
      Points holds = samples.select(tests[test]);
      for (size_t block = 0; block < forbidden.size(); ++block) {
        const Points &required = samples.getRequired(block);
        bool isNegated = (required & holds).none();
        Points out = isNegated ? holds : ~holds;
        uses[test].push_back({isNegated, (required & out).any()
                                             ? Points()
                                             : out & forbidden[block]});
      }
    }
    listNeeds(samples.size());
  }

  /// A guard for each block.
  std::vector<Condition> solve() {
    search(forbidden, 0);
    if (bestCost == UINT_MAX)
      throw SearchTooLarge();
    std::vector<Condition> guards;
    guards.reserve(forbidden.size());
    for (size_t block = 0; block < forbidden.size(); ++block)
      guards.push_back(assemble(block));
    return guards;
  }

private:
  /// What a test, or its negation, rules out for one block.
  struct Use {
    bool isNegated;
    Points ruledOut;
  };

  /// A sample that must be ruled out for a block, and the tests that do so.
  struct Need {
    size_t block, point;
    std::vector<size_t> tests = {};
  };

  void listNeeds(size_t numPoints) {
    for (size_t block = 0; block < forbidden.size(); ++block)
      for (size_t point = 0; point < numPoints; ++point) {
        if (!forbidden[block][point])
          continue;
        Need &need = needs.emplace_back(Need{block, point});
        for (size_t test = 0; test < tests.size(); ++test)
          if (uses[test][block].ruledOut[point])
            need.tests.push_back(test);
      }
    isl.charge(needs.size() * tests.size() / 128);
    std::sort(needs.begin(), needs.end(), [](const Need &a, const Need &b) {
      return std::tuple(a.tests.size(), a.block, a.point) <
             std::tuple(b.tests.size(), b.block, b.point);
    });
  }

  /// Each constraint also takes a gate to combine it.
  unsigned findExtraCost(size_t test) {
    unsigned cost = tests[test].constraints.size();
    for (unsigned part : parts[test])
      cost += numUsers[part] == 0 ? circuit.getArea(part) : 0;
    return cost;
  }

  void search(const std::vector<Points> &open, unsigned cost) {
    auto need = std::find_if(needs.begin(), needs.end(), [&](const Need &one) {
      return open[one.block][one.point];
    });
    if (need == needs.end()) {
      best = chosen;
      bestCost = cost;
      return;
    }
    ++numSteps;
    isl.charge(1 + need->tests.size() * open.size() / 64);
    // Each with what it costs for a sample that it rules out.
    std::vector<std::pair<double, size_t>> choices;
    for (size_t test : need->tests) {
      if (isBarred[test] || cost + findExtraCost(test) >= bestCost)
        continue;
      size_t gain = 0;
      for (size_t block = 0; block < open.size(); ++block)
        gain += (open[block] & uses[test][block].ruledOut).count();
      choices.emplace_back(findExtraCost(test) / double(gain), test);
    }
    std::sort(choices.begin(), choices.end());
    for (auto [rate, test] : choices) {
      // The covers that have it are all tried here.
      isBarred[test] = true;
      unsigned total = cost + findExtraCost(test);
      if (total >= bestCost || (numSteps > kMaxCoverSteps && !best.empty()))
        continue;
      std::vector<Points> left = open;
      for (size_t block = 0; block < left.size(); ++block)
        left[block] &= ~uses[test][block].ruledOut;
      chosen.push_back(test);
      for (unsigned part : parts[test])
        ++numUsers[part];
      search(left, total);
      for (unsigned part : parts[test])
        --numUsers[part];
      chosen.pop_back();
    }
    for (auto [rate, test] : choices)
      isBarred[test] = false;
  }

  /// The conjunction of those of the best tests that `block` needs.
  Condition assemble(size_t block) const {
    std::vector<size_t> own = best;
    std::sort(own.begin(), own.end());
    for (size_t k = own.size(); k-- > 0;) {
      Points left = forbidden[block];
      for (size_t test : own)
        if (test != own[k])
          left &= ~uses[test][block].ruledOut;
      if (left.none())
        own.erase(own.begin() + std::ptrdiff_t(k));
    }
    Condition guard;
    for (size_t test : own)
      guard.add(uses[test][block].isNegated ? !tests[test] : tests[test]);
    return guard;
  }

  const std::vector<Clause> &tests;
  const std::vector<Circuit::Parts> &parts;
  const Circuit &circuit;
  const IslContext &isl;
  /// For each block.
  std::vector<Points> forbidden;
  /// For each test, and then each block.
  std::vector<std::vector<Use>> uses;
  std::vector<Need> needs;
  std::vector<bool> isBarred;
  std::map<unsigned, unsigned> numUsers;
  std::vector<size_t> chosen, best;
  unsigned bestCost = UINT_MAX, numSteps = 0;
};

} // namespace

static void buildClause(const Clause &clause, Circuit &circuit,
                        Circuit::Parts &parts) {
  for (const Constraint &constraint : clause.constraints)
    circuit.build(constraint, parts);
}

static std::vector<Clause> listCandidates(const PerfectNest &perfect,
                                          const std::vector<unsigned> &blocks,
                                          bool isWide, Prover &prover) {
  const Condition &hull = perfect.guardLog.hull;
  Candidates candidates(hull, prover);
  for (unsigned k : blocks) {
    const Block &block = perfect.blocks[k];
    candidates.addGuard(dropRedundant(block.required, hull, prover));
    if (!(block.allowed == block.required))
      candidates.addGuard(dropRedundant(block.allowed, hull, prover));
    candidates.addGuard(block.guard);
    candidates.addVariants(block.required);
  }
  candidates.addVariants(iterationsOf(perfect.loops));
  if (isWide)
    candidates.addPairs();
  return std::move(candidates.tests);
}

/// Chooses for a few `blocks`, and adds their parts to those that are `paid`.
static void chooseTogether(PerfectNest &perfect,
                           const std::vector<unsigned> &blocks,
                           Circuit &circuit, Circuit::Parts &paid, bool isWide,
                           Prover &prover) {
  Samples samples(perfect, blocks, {}, prover);
  std::vector<Clause> tests =
      listCandidates(perfect, samples.getBlocks(), isWide, prover);
  std::vector<Circuit::Parts> parts(tests.size());
  for (size_t k = 0; k < tests.size(); ++k)
    buildClause(tests[k], circuit, parts[k]);

  std::vector<Condition> guards;
  for (bool areRight = false; !std::exchange(areRight, true);) {
    guards =
        ComparatorCover(samples, tests, parts, circuit, paid, prover.getIsl())
            .solve();
    for (size_t k = 0; k < guards.size(); ++k)
      areRight &= samples.verify(k, guards[k]);
  }
  for (size_t k = 0; k < guards.size(); ++k) {
    for (const Clause &clause : guards[k].clauses())
      buildClause(clause, circuit, paid);
    perfect.blocks[samples.getBlocks()[k]].guard = std::move(guards[k]);
  }
}

void poly::chooseComparators(PerfectNest &perfect, Circuit &circuit,
                             bool isWide, Prover &prover) {
  Circuit::Parts paid;
  std::vector<unsigned> blocks;
  for (unsigned k = 0; k < perfect.blocks.size(); ++k) {
    if (const Condition &guard = perfect.blocks[k].guard;
        !guard.isAlways() && !guard.isNever())
      blocks.push_back(k);
    if (blocks.size() == kMaxSampledBlocks ||
        (k + 1 == perfect.blocks.size() && !blocks.empty()))
      chooseTogether(perfect, std::exchange(blocks, {}), circuit, paid, isWide,
                     prover);
  }
}

#include "polyhedral/Stages/Forks.h"

#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Cost/Waste.h"
#include "polyhedral/Stages/Fuse.h"
#include "polyhedral/Stages/Interchange.h"
#include "polyhedral/Stages/Preview.h"
#include "polyhedral/Stages/Tighten.h"
#include "polyhedral/Stages/Unroll.h"

#include "polyhedral/Cost/ScratchSize.h"
#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Each change that is weighed previews the whole tree once more.
static constexpr unsigned kMaxChangesWeighed = 16;
static constexpr double kSamplesPerStatement = 32;
/// Unrolling copies code. So it is for the loops over a few tiles, and for
/// nests whose idle iterations matter.
static constexpr int64_t kMaxUnrolledIterations = 4;
static constexpr unsigned kMaxCopies = 8;
static constexpr double kLeastTripsToUnroll = 2048;

static bool isFork(const Node &loop) {
  return std::count_if(loop.children.begin(), loop.children.end(),
                       std::mem_fn(&Node::isLoop)) > 1;
}

static bool mayUnroll(const Node &tree) {
  return hasFewIterations(tree.loop, kMaxUnrolledIterations) && tree.hasFork();
}

/// The iterations of the innermost loops under `loop` in which some statement
/// runs, roughly. `loops` enclose `loop`.
static double countLeafTrips(const Node &loop, Loops loops,
                             const std::vector<int64_t> &values) {
  loops.push_back(loop.loop);
  double inner = 0, own = 1;
  for (const Node &child : loop.children)
    if (child.isLoop())
      inner += countLeafTrips(child, loops, values);
    else
      own = std::max(own, countIterations(loops, child.statement.domain, values,
                                          kSamplesPerStatement));
  return std::max(inner, own);
}

namespace {

/// The price of one tree, which is worked out only as far as it is needed.
struct Quote {
  PerfectNest nest;
  /// Without recurrences through memory, which take isl to find.
  double atLeast;
  std::optional<double> cycles = std::nullopt;
};

struct Choice : Resolution {
  std::vector<bool> isExpanded = {};
  /// One for each tree, made when it is first compared.
  std::vector<std::optional<Quote>> quotes = {};
};

class Chooser {
public:
  Chooser(Siblings siblings, const Request &request, Dependences &dependences)
      : siblings(siblings), request(request), scop(dependences.getScop()),
        dependences(dependences), prover(dependences.getProver()),
        model(scop, request, dependences), isAuto(siblings == Siblings::Auto) {}

  /// Unrolls the wasteful trees of `resolution` where that is cheaper.
  Resolution unroll(const Resolution &resolution) {
    Choice choice{resolution, markExpanded(scop, resolution.expansions)};
    choice.quotes.resize(choice.trees.size());
    for (size_t k = choice.trees.size(); k-- > 0;)
      if (mayUnroll(choice.trees[k]) &&
          isWasteful(choice, k, kLeastTripsToUnroll))
        weighUnrolling(choice, k);
    return std::move(choice);
  }

  Resolution choose(const Node &root) {
    bool isWeighed = isAuto && root.hasFork();
    DistributeOptions how;
    how.siblings = isWeighed || siblings == Siblings::Distribute;
    how.statements = request.statements == Statements::Distribute;
    how.maxScratchBytes = request.maxScratchBytes;
    auto distributed = [&] {
      bool isWanted = how.statements || (how.siblings && root.hasFork());
      return isWanted ? distribute(root, how, dependences, prover)
                      : Distribution{{root}, {}};
    };
    Distribution parts = distributed();
    if (!mayAllocate(parts.expansions)) {
      how.mayExpand = false;
      parts = distributed();
    }
    Choice best = refine(std::move(parts));
    if (!isWeighed || best.trees.size() == 1)
      return std::move(best);

    auto weigh = [&](Choice other) {
      if (isCheaper(other, best))
        best = std::move(other);
    };
    how.mayExpand = false;
    if (!best.expansions.empty()) {
      parts = distributed();
      bool isWhole = parts.trees.size() == 1;
      weigh(refine(std::move(parts)));
      if (isWhole)
        return std::move(best);
    }
    how.siblings = false;
    weigh(refine(distributed()));
    return std::move(best);
  }

private:
  /// Appends the parts of `tree` if it is unrolled, and then distributed, as
  /// far as `numCopies` allows.
  void appendUnrolled(Node tree, unsigned numCopies, std::vector<Node> &parts) {
    std::vector<Node> copies;
    if (mayUnroll(tree))
      copies = unrollOutermost(
          tree, scop.enclosing,
          std::min<int64_t>(kMaxUnrolledIterations, numCopies), prover);
    if (copies.empty())
      return parts.push_back(std::move(tree));
    DistributeOptions how;
    how.mayExpand = false;
    for (const Node &copy : copies)
      for (Node &part : distribute(copy, how, dependences, prover).trees)
        appendUnrolled(std::move(part), numCopies / copies.size(), parts);
  }

  void weighUnrolling(Choice &choice, size_t tree) {
    Choice rolled = isolate(choice, tree), unrolled;
    appendUnrolled(choice.trees[tree], kMaxCopies, unrolled.trees);
    unrolled.isExpanded = choice.isExpanded;
    unrolled.quotes.resize(unrolled.trees.size());
    if (unrolled.trees.size() < 2 || priceOf(unrolled, /*isExact=*/false) >=
                                         priceOf(rolled, /*isExact=*/false))
      return;
    choice.isUnrolled = true;
    auto place =
        choice.trees.erase(choice.trees.begin() + std::ptrdiff_t(tree));
    choice.trees.insert(place, unrolled.trees.begin(), unrolled.trees.end());
  }

  /// Takes the quote of one tree out of `choice`, to compare it alone.
  Choice isolate(Choice &choice, size_t tree) {
    Choice alone;
    alone.trees.emplace_back(Statement());
    alone.isExpanded = choice.isExpanded;
    alone.quotes.emplace_back(std::move(quote(choice, tree)));
    choice.quotes[tree].reset();
    return alone;
  }

  /// Distribution that was asked for may outgrow the data, with a warning.
  bool mayAllocate(const std::vector<Expansion> &arrays) const {
    bool isAskedFor = !isAuto || request.statements == Statements::Distribute;
    return isAskedFor
               ? countScratchBytes(arrays, scop) <=
                     double(request.maxScratchBytes)
               : isAffordable(arrays, scop, prover.getParameters(), request);
  }

  Quote &quote(Choice &choice, size_t tree) {
    std::optional<Quote> &known = choice.quotes[tree];
    if (!known) {
      PerfectNest nest = previewNest(choice.trees[tree], choice.isExpanded,
                                     request, dependences);
      double atLeast = model.of(nest, choice.isExpanded, /*cutoff=*/0).cycles;
      known = Quote{std::move(nest), atLeast};
    }
    return *known;
  }

  double priceOf(Choice &choice, bool isExact) {
    double cycles = 0;
    for (const Expansion &expansion : choice.expansions)
      cycles += model.cyclesOf(expansion);
    for (size_t k = 0; k < choice.trees.size(); ++k) {
      Quote &own = quote(choice, k);
      if (isExact && !own.cycles)
        own.cycles = model.of(own.nest, choice.isExpanded).cycles;
      cycles += own.cycles.value_or(own.atLeast);
    }
    return cycles;
  }

  /// Only the one that looks cheaper needs its exact price at first.
  bool isCheaper(Choice &a, Choice &b) {
    bool looksCheaper = priceOf(a, false) < priceOf(b, false);
    if (looksCheaper == (priceOf(a, looksCheaper) < priceOf(b, !looksCheaper)))
      return looksCheaper;
    return priceOf(a, true) < priceOf(b, true);
  }

  Choice refine(Distribution parts) {
    Choice choice{{std::move(parts)}};
    choice.isExpanded = markExpanded(scop, choice.expansions);
    choice.quotes.resize(choice.trees.size());
    for (size_t k = 0; k < choice.trees.size(); ++k) {
      Node &tree = choice.trees[k];
      // A shorter loop may be empty, and would then have to be widened.
      if (request.emptyLoops != EmptyLoops::Keep)
        choice.isTightened |=
            tighten(tree, scop.enclosing, prover.getParameters());
      if (!tree.hasFork() || (!isAuto && siblings != Siblings::Fuse))
        continue;
      Loops loops = scop.enclosing;
      numWeighed = 0;
      choice.isFused |= changeLoops(choice, k, tree, loops, &Chooser::fuse);
      if (isAuto && tree.hasFork() && isWasteful(choice, k))
        choice.isInterchanged |=
            changeLoops(choice, k, tree, loops, &Chooser::transpose);
    }
    return choice;
  }

  bool isWasteful(Choice &choice, size_t tree, double leastTrips = 0) {
    const Parameters &parameters = prover.getParameters();
    double trips =
        estimateIterations(quote(choice, tree).nest.loops, parameters);
    return trips >= leastTrips &&
           trips > kToleratedGrowth *
                       countLeafTrips(choice.trees[tree], scop.enclosing,
                                      parameters.evaluate(nominalInputs(scop)));
  }

  /// Gives another form of a loop, if it has one.
  using Change = std::optional<Node> (Chooser::*)(const Node &, const Loops &);

  std::optional<Node> fuse(const Node &loop, const Loops &loops) {
    if (!isFork(loop))
      return std::nullopt;
    Node other = loop;
    if (!fuseChildren(other, loops, dependences, prover))
      return std::nullopt;
    return other;
  }

  std::optional<Node> transpose(const Node &loop, const Loops &loops) {
    if (loop.children.size() != 1)
      return std::nullopt;
    Node other = loop;
    if (!interchange(other, loops, dependences))
      return std::nullopt;
    return other;
  }

  /// Puts `other` in the place of `loop`, in tree number `tree`; for `auto`,
  /// only if that makes the tree cheaper.
  bool replace(Choice &choice, size_t tree, Node &loop, Node other) {
    if (!isAuto) {
      loop = std::move(other);
      return true;
    }
    ++numWeighed;
    Choice before = isolate(choice, tree);
    std::swap(loop, other);
    Choice after = isolate(choice, tree);
    bool isKept = isCheaper(after, before);
    if (!isKept)
      loop = std::move(other);
    choice.quotes[tree] = std::move((isKept ? after : before).quotes.front());
    return isKept;
  }

  /// Tries `change` on `loop` and on the loops in it, outermost first.
  bool changeLoops(Choice &choice, size_t tree, Node &loop, Loops &loops,
                   Change change) {
    if (numWeighed == kMaxChangesWeighed)
      return false;
    std::optional<Node> other = (this->*change)(loop, loops);
    bool hasChanged = other && replace(choice, tree, loop, std::move(*other));
    loops.push_back(loop.loop);
    for (Node &child : loop.children)
      if (child.isLoop())
        hasChanged |= changeLoops(choice, tree, child, loops, change);
    loops.pop_back();
    return hasChanged;
  }

  Siblings siblings;
  const Request &request;
  const Scop &scop;
  Dependences &dependences;
  Prover &prover;
  CostModel model;
  bool isAuto;
  unsigned numWeighed = 0;
};

} // namespace

/// Runs one step of choosing. If that fails, `resolution` stays as it was.
static void improve(Resolution &resolution, Dependences &dependences,
                    const std::function<Resolution()> &step) try {
  dependences.getProver().getIsl().withinBudget([&] { resolution = step(); });
} catch (const Refusal &) {
  return;
} catch (const Overflow &) {
  return;
}

Resolution poly::resolveForks(const Node &root, Siblings siblings,
                              const Request &request,
                              Dependences &dependences) {
  Resolution resolution{{{root}, {}}};
  improve(resolution, dependences,
          [&] { return Chooser(siblings, request, dependences).choose(root); });
  if (siblings != Siblings::Auto || request.emptyLoops == EmptyLoops::Keep ||
      std::none_of(resolution.trees.begin(), resolution.trees.end(), mayUnroll))
    return resolution;
  // The nests that gain most from this are those that spend a budget.
  Dependences own(dependences.getScop(),
                  dependences.getProver().getParameters(),
                  request.maxOperations);
  improve(resolution, own,
          [&] { return Chooser(siblings, request, own).unroll(resolution); });
  return resolution;
}

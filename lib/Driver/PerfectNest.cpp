#include "Driver/PerfectNest.h"

#include "Analysis/SizeNames.h"
#include "Analysis/Symbols.h"
#include "Build/Branches.h"
#include "Cost/NestCost.h"
#include "Driver/ExplainGuards.h"
#include "Driver/PlanNest.h"
#include "Driver/Profitable.h"
#include "Emit/Directives.h"
#include "Emit/Emit.h"
#include "Emit/UnitLoops.h"
#include "Flatten/Flatten.h"
#include "Forms/Accumulators.h"
#include "Forms/Forms.h"
#include "Forms/ImpliedTests.h"
#include "Forms/Parallel.h"
#include "Model/Imperfections.h"
#include "Raise/LowerAffine.h"
#include "polyhedral/Attempts.h"
#include "polyhedral/Budget.h"
#include "polyhedral/Guards/Answers.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static unsigned countConstraints(const poly::Plan &plan) {
  unsigned count = 0;
  for (const poly::PerfectNest &perfect : plan.nests)
    count += perfect.entry.countConstraints() + countConstraints(perfect.body);
  return count;
}

/// The plan of lower rank has the better guards. A file of answers gets the one
/// whose problems it answers.
static std::tuple<unsigned, double, unsigned>
rankGuards(const poly::Plan &plan) {
  double cost = 0;
  for (const poly::PerfectNest &perfect : plan.nests)
    cost += perfect.guardLog.cost;
  return {countMissingAnswers(plan), cost, countConstraints(plan)};
}

namespace {

/// One attempt at one nest. A step that cannot go on throws an `Obstacle`. Only
/// work on a draft can do so, and the draft then goes away.
class Rewrite {
public:
  Rewrite(RewriterBase &rewriter, const LoopTree &input,
          const NestRequest &request, poly::PlanCache &plans,
          PlanObserver observe, Outcome &outcome)
      : rewriter(rewriter), input(input), root(input.getLevels().front()),
        request(request), plans(plans), observe(observe), outcome(outcome) {}

  /// The way of a nest: raise, plan, emit, give it its forms, lower, commit.
  void perfect() {
    if (!input.isAffine() && !mustRaise())
      return;
    bool wasPerfect = input.isPerfect();
    bool mustBeAffine = !input.isAffine() && isForConsumer() &&
                        llvm::none_of(input.getLevels(), isParallelLoop);
    if (!input.isAffine() && !wasPerfect)
      rejectSymbolicResults();
    AffineNest nest(rewriter, input, request);
    LoopTree tree = nest.readTree();
    SmallVector<AffineForOp> roots = {tree.getRoot()};
    if (std::optional<PlannedNest> planned = plan(nest, tree))
      roots = write(*planned);
    else if (!request.keepsForks && (!wasPerfect || mustBeAffine))
      outcome.summary = "made 1 perfect nest (raise)";
    if (unsigned count = removeUnitLoops(rewriter, roots, request);
        count > 0 && !outcome.plan && outcome.summary.empty())
      outcome.summary = "removed " + std::to_string(count) +
                        (count == 1 ? " loop" : " loops") + " of one trip";
    outcome.changed |= !outcome.summary.empty();
    applyForms(nest, roots);
    if (!nest.draft) {
      outcome.loops.assign(roots.begin(), roots.end());
    } else if (outcome.changed) {
      lowerPerfectNests(rewriter, nest.draft->getScope(), request);
      outcome.loops = nest.draft->commit();
    }
  }

  /// A new order is first made perfect. The input's own needs no model.
  void flatten() {
    if (input.getLevels().size() == 1) {
      if (input.isAffine())
        outcome.changed = applyGuardOp(rewriter, input.getRoot(), request);
      return;
    }
    rejectSymbolicResults();
    std::optional<AffineNest> nest;
    std::optional<PlannedNest> planned;
    if (request.reorders()) {
      nest.emplace(rewriter, input, request, /*needsDraft=*/true);
      planned = plan(*nest, nest->readTree());
    }
    std::optional<Draft> unordered;
    std::string stages;
    if (planned && planned->plan->hasNewOrder()) {
      write(*planned);
      stages = " (" + llvm::join(planned->plan->stages, ", ") + ")";
    } else {
      outcome.plan = nullptr;
      nest.reset();
      unordered.emplace(rewriter, root);
    }
    Draft &draft = unordered ? *unordered : *nest->draft;
    flattenLoops(rewriter, draft.getScope(), request);
    outcome.loops = draft.commit();
    outcome.changed = true;
    size_t count = outcome.loops.size();
    outcome.summary = "made " + std::to_string(count) +
                      (count == 1 ? " flat loop" : " flat loops") + stages;
  }

private:
  bool isForConsumer() const {
    return request.consumer.kind != poly::Consumer::Kind::Unknown;
  }

  bool mustRaise() const {
    return needsPlan(input, request) || request.guardOp == GuardOp::Select ||
           isForConsumer() || llvm::any_of(input.getLevels(), isUnitLoop);
  }

  /// MLIR takes a result of a pure operation for a symbol, if its operands are.
  /// That may be the root, or an operation around it.
  void rejectSymbolicResults() const {
    for (Operation *op = root; op && !op->hasTrait<OpTrait::AffineScope>();
         op = op->getParentOp())
      if (llvm::any_of(op->getResults(), mustStaySymbol))
        throw Obstacle{op->getLoc(), "an affine map uses a result of this "
                                     "operation, which would no longer be a "
                                     "valid symbol"};
  }

  /// Nothing if the loops of `tree` can stay.
  std::optional<PlannedNest> plan(const AffineNest &nest,
                                  const LoopTree &tree) {
    bool estimates = request.estimates && !request.flatten;
    std::optional<PlannedNest> planned;
    if (needsPlan(tree, request))
      planned = planNest(nest, tree, request, plans);
    if (planned && request.keepsForks && !planned->plan->refusal &&
        !planned->plan->hasNewOrder()) {
      outcome.notes = std::exchange(planned->plan, nullptr)->notes;
      if (request.hasOrder<poly::SearchedOrder>() && !tree.isPerfect())
        outcome.notes.emplace_back(
            "nest left as it was: the search found no faster form of it");
    }
    if (!planned || !planned->plan) {
      if (estimates)
        outcome.estimates = estimateUnchanged(tree, request);
      return std::nullopt;
    }
    if (estimates)
      outcome.estimates = estimatePlan(planned->model, *planned->plan, request);
    if (tryAccumulators(nest, tree, *planned) && estimates)
      outcome.estimates.after =
          estimatePlan(planned->model, *planned->plan, request).after;
    outcome.plan = planned->plan;
    if (observe)
      observe(planned->model, *planned->plan);
    if (const std::optional<poly::Refusal> &refusal = planned->plan->refusal)
      throw Obstacle{
          planned->model.loops[refusal->source.value_or(0)]->getLoc(),
          refusal->what()};
    outcome.notes = planned->plan->notes;
    return planned;
  }

  /// For `guards=minimal`: replaces `tree`, and `planned` with it, by a nest
  /// that carries its accumulators, if that makes the guards cheaper.
  bool tryAccumulators(const AffineNest &nest, const LoopTree &tree,
                       PlannedNest &planned) try {
    if (!request.guards.searches() || request.reorders() ||
        request.carry != Carry::IterArgs ||
        countConstraints(*planned.plan) == 0 ||
        !hasAccumulators(tree, request.distinctArgs))
      return false;
    Draft draft(rewriter, tree.getRoot(), /*isScoped=*/false);
    Operation *copy = draft.getLoops().front();
    carryAccumulators(rewriter, nest.readTree(copy), request.distinctArgs);
    PlannedNest other = planNest(nest, nest.readTree(copy), request, plans);
    if (other.plan->refusal ||
        rankGuards(*other.plan) >= rankGuards(*planned.plan))
      return false;
    planned = std::move(other);
    draft.commit();
    return true;
  } catch (const Obstacle &) {
    return false;
  }

  SmallVector<AffineForOp> write(const PlannedNest &planned) {
    const poly::Plan &plan = *planned.plan;
    outcome.warnings = plan.warnings;
    explainGuards(
        plan, request.guards,
        toRenaming(nameSizes(planned.model.symbols, plan.parameters.size())),
        outcome.notes, outcome.warnings);
    SmallVector<AffineForOp> roots =
        emit(rewriter, planned.model, plan, request.bounds != Bounds::Keep);
    dropImpliedTests(rewriter, roots, plan, request, outcome.notes);
    outcome.changed = true;
    return roots;
  }

  /// A consumer's own steps convert the guards, once they have read them.
  void applyForms(const AffineNest &nest, ArrayRef<AffineForOp> roots) {
    if (!nest.getParallelLevels().empty())
      return applyParallelForms(nest, roots);
    for (AffineForOp loop : roots) {
      if (std::optional<Obstacle> obstacle = checkCarry(loop, request))
        outcome.obstacles.push_back(std::move(*obstacle));
      if (!isForConsumer())
        outcome.changed |= applyGuardOp(rewriter, loop, request);
    }
  }

  /// A select takes the loops for sequential, so only those inside the last
  /// parallel one may have any.
  void applyParallelForms(const AffineNest &nest, ArrayRef<AffineForOp> roots) {
    if (request.guardOp != GuardOp::Affine && !isForConsumer())
      for (AffineForOp loop : roots)
        outcome.changed |=
            convertToScfIfs(rewriter, getUnskippedBand(loop).back());
    nest.getParallelLevels().restore(rewriter, nest.draft->getScope());
    for (Operation *loop : nest.draft->getLoops()) {
      LoopTree band(loop, /*isBand=*/true, request);
      ArrayRef<Operation *> levels = band.getLevels();
      size_t first = levels.size();
      while (first > 0 && isa<AffineForOp>(levels[first - 1]))
        --first;
      if (first == levels.size())
        continue;
      if (request.carry != Carry::IterArgs &&
          levels.back()->getNumResults() > 0)
        outcome.obstacles.push_back(
            {levels.back()->getLoc(),
             "this loop keeps its iter_args, as the parallel loop around it "
             "would share a cell"});
      if (!isForConsumer())
        applyGuardOp(rewriter, cast<AffineForOp>(levels[first]), request);
    }
  }

  RewriterBase &rewriter;
  const LoopTree &input;
  Operation *root;
  const NestRequest &request;
  poly::PlanCache &plans;
  PlanObserver observe;
  Outcome &outcome;
};

} // namespace

/// Goes through the attempts at `tree`, until one succeeds.
static Outcome tryAll(RewriterBase &rewriter, const LoopTree &tree,
                      NestRequest request, poly::PlanCache &plans,
                      PlanObserver observe) {
  Operation *root = tree.getLevels().front();
  poly::Estimates flat;
  if (request.flatten && request.estimates && tree.getLevels().size() > 1)
    flat = estimateNest(rewriter, tree, request, plans);
  // If the nest has its form, a failure is only a missed optimization.
  bool isOptional =
      !request.flatten && hasForm(tree, request) &&
      !(request.keepsForks && request.hasOrder<poly::GivenOrder>());
  size_t askedOrder = request.order.index();
  poly::Budget budget(request.maxOperations);
  poly::Attempts attempts(request, isOptional);
  while (true) {
    static_cast<poly::Request &>(request) = attempts.getRequest();
    Outcome outcome{{root}};
    outcome.estimates = flat;
    try {
      Rewrite rewrite(rewriter, tree, request, plans, observe, outcome);
      request.flatten ? rewrite.flatten() : rewrite.perfect();
    } catch (const Obstacle &obstacle) {
      bool isRefused = outcome.plan && outcome.plan->refusal;
      if (attempts.advance(isRefused ? *outcome.plan->refusal
                                     : poly::Refusal(obstacle.reason)))
        continue;
      Outcome declined{{root}};
      declined.plan = isRefused ? outcome.plan : nullptr;
      declined.estimates = {outcome.estimates.before, outcome.estimates.before};
      if (!isOptional) {
        declined.obstacles.push_back(obstacle);
        return declined;
      }
      outcome = std::move(declined);
    }
    outcome.hasFallenBack = request.order.index() != askedOrder;
    std::vector<std::string> missed = attempts.explain();
    outcome.notes.insert(outcome.notes.begin(), missed.begin(), missed.end());
    return outcome;
  }
}

/// The outermost `affine.for`s of each run of them in `tree`, inner ones first.
static SmallVector<Operation *> findAffineParts(const LoopTree &tree) {
  SmallVector<Operation *> parts;
  for (AffineForOp loop : llvm::reverse(tree.getLoops()))
    if (loop == tree.getLevels().front() ||
        !isa<AffineForOp>(
            loop->getParentOfType<LoopLikeOpInterface>().getOperation()))
      parts.push_back(loop);
  return parts;
}

/// `siblings=keep` takes the loops of a fork for statements. A new order may
/// give one of them a nest of its own, which is then no fork, and imperfect.
static void explainPartedForks(ArrayRef<Operation *> nests,
                               const NestRequest &request,
                               SmallVectorImpl<Obstacle> &obstacles) {
  for (Operation *nest : nests)
    if (request.siblings == Siblings::Keep && !hasFinalShape(nest, request))
      obstacles.push_back({nest->getLoc(),
                           "a loop in it was parted from the siblings that "
                           "siblings=keep had left; run the pass again"});
}

static Outcome perfectLoops(RewriterBase &rewriter, const WorkItem &item,
                            poly::PlanCache &plans,
                            PlanObserver observe = nullptr,
                            Divider divide = nullptr);

/// Adds `own`, the outcome of a nest inside the one of `outcome`.
static void addPart(Outcome &outcome, const Outcome &own) {
  outcome.changed |= own.changed;
  outcome.obstacles.append(own.obstacles);
  llvm::append_range(outcome.notes, own.notes);
  llvm::append_range(outcome.warnings, own.warnings);
}

/// Perfects the tree of a wrapper, or else each of its nests by itself.
static Outcome perfectJointly(RewriterBase &rewriter, const WorkItem &item,
                              poly::PlanCache &plans, PlanObserver observe) {
  auto wrapper = cast<AffineForOp>(item.loop);
  LoopTree tree(wrapper, item.request);
  std::vector<WorkItem> parts;
  for (Operation *loop : findChildLoops(wrapper))
    if (tree.isMember(loop))
      parts.push_back({loop, item.request});
  Outcome outcome;
  if (std::optional<ProfitableParts> cheaper =
          findProfitableParts(rewriter, tree, item.request, plans)) {
    outcome.estimates = cheaper->estimates;
    outcome.notes = {cheaper->explain()};
    parts = std::move(cheaper->items);
  } else if (!parts.empty()) {
    DirectiveTracker directives(rewriter, tree.getLevels(), item.request);
    Outcome joint = tryAll(rewriter, tree, item.request, plans, observe);
    llvm::append_range(joint.notes,
                       directives.settle(joint.loops, joint.changed));
    if (joint.changed && joint.obstacles.empty() && !item.request.keepsForks)
      explainPartedForks(joint.loops, item.request, joint.obstacles);
    if (joint.changed)
      return joint;
    // Under `profitable`, the tree was only one of the choices.
    for (const Obstacle &obstacle : joint.obstacles)
      if (!item.request.profitable)
        outcome.obstacles.push_back(
            {obstacle.location,
             "it cannot form one tree with its neighbours: " +
                 obstacle.reason});
  }
  inlineUnitLoop(rewriter, wrapper);
  for (const WorkItem &part : parts)
    addPart(outcome, perfectLoops(rewriter, part, plans, observe));
  return outcome;
}

static Outcome perfectLoops(RewriterBase &rewriter, const WorkItem &item,
                            poly::PlanCache &plans, PlanObserver observe,
                            Divider divide) {
  const NestRequest &request = item.request;
  Outcome outcome{{item.loop}};
  if (item.isSkipped)
    return outcome;
  if (!isOfKind(item.loop, request)) {
    outcome.obstacles = explainOtherLoops(item.loop, request);
    return outcome;
  }
  Division division = divide ? divide(item) : Division();
  if (!division.kernels.empty()) {
    outcome.loops.assign(division.loops);
    outcome.changed = outcome.isOutlined = true;
    outcome.notes = division.notes;
    outcome.estimates = division.estimates;
    for (const WorkItem &part : division.kernels)
      addPart(outcome, perfectLoops(rewriter, part, plans, observe));
    return outcome;
  }
  auto withFinalCost = [&](Outcome own) {
    if (own.estimates.after && !own.estimates.ifPerfect &&
        division.estimates.after) {
      // Only the plan knows the scratch, and the names of the arrays.
      poly::Cost planned =
          std::exchange(*own.estimates.after, *division.estimates.after);
      own.estimates.after->scratchBytes = planned.scratchBytes;
      if (planned.bottleneck.kind == own.estimates.after->bottleneck.kind)
        own.estimates.after->bottleneck = planned.bottleneck;
    }
    return own;
  };
  if (item.isWrapper)
    return withFinalCost(perfectJointly(rewriter, item, plans, observe));
  LoopTree tree(item.loop, request);
  bool hasOtherLoops = !tree.getInnerLoops().empty();
  SmallVector<Obstacle, 0> others;
  if (hasOtherLoops)
    others = explainOtherLoops(item.loop, request);

  if (std::optional<ProfitableParts> parts =
          findProfitableParts(rewriter, tree, request, plans)) {
    outcome.notes = {parts->explain()};
    outcome.estimates = parts->estimates;
    for (const WorkItem &part : parts->items)
      addPart(outcome, perfectLoops(rewriter, part, plans, observe));
    return outcome;
  }

  DirectiveTracker directives(rewriter, tree.getLevels(), request);
  outcome = withFinalCost(tryAll(rewriter, tree, request, plans, observe));
  llvm::append_range(outcome.notes,
                     directives.settle(outcome.loops, outcome.changed));

  if (request.keepsForks && request.hasOrder<poly::SearchedOrder>()) {
    // What was too much for the search as a whole may not be in parts. No loop
    // has to become perfect here.
    if (outcome.hasFallenBack && !outcome.changed)
      for (Operation *loop : findChildLoops(item.loop))
        if (tree.isMember(loop))
          addPart(outcome, perfectLoops(rewriter, {loop, request}, plans));
    return outcome;
  }
  if (!request.flatten && outcome.changed && hasOtherLoops) {
    // Distribution may have left such a loop alone in a nest.
    others.clear();
    for (Operation *loop : outcome.loops)
      others.append(explainOtherLoops(loop, request));
    if (others.empty() && outcome.obstacles.empty())
      explainPartedForks(outcome.loops, request, others);
  } else if (!request.flatten && !outcome.changed && !tree.isAffine() &&
             !outcome.obstacles.empty()) {
    // Its nests of `affine.for` still get what they would under `loops=affine`.
    WorkItem part = item;
    part.request.loops = LoopKinds::Affine;
    for (Operation *loop : findAffineParts(tree)) {
      part.loop = loop;
      Outcome own = perfectLoops(rewriter, part, plans);
      outcome.changed |= own.changed;
      llvm::append_range(outcome.warnings, own.warnings);
      if (loop == item.loop)
        outcome.loops = std::move(own.loops);
    }
  }
  others.append(outcome.obstacles);
  outcome.obstacles = std::move(others);
  return outcome;
}

Outcome polyperfect::perfectNest(RewriterBase &rewriter, const WorkItem &item,
                                 poly::PlanCache &plans, PlanObserver observe,
                                 Divider divide) {
  Block *block = item.loop->getBlock();
  Operation *before = item.loop->getPrevNode(),
            *after = item.loop->getNextNode();
  Outcome outcome = perfectLoops(rewriter, item, plans, observe, divide);
  if (!item.request.parallel || item.isSkipped)
    return outcome;
  if (item.isWrapper) {
    outcome.loops.clear();
    for (Operation *op = before ? before->getNextNode() : &block->front();
         op != after; op = op->getNextNode())
      llvm::append_range(outcome.loops,
                         isLoop(op) ? SmallVector{op} : findChildLoops(op));
  }
  for (Operation *&loop : outcome.loops)
    outcome.changed |= parallelize(rewriter, loop, item.request, outcome.notes);
  return outcome;
}

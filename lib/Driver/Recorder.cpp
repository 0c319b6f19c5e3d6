#include "Driver/Recorder.h"

#include "Backstop.h"
#include "Report/Describe.h"
#include "polyhedral/Budget.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::report;

/// A nest is printed with all nests inside it. Those further in than this are
/// not printed again, which keeps a report linear in its input.
static constexpr unsigned kMaxNesting = 16;

/// In the local scope, nothing outside the function is read.
static OpPrintingFlags getPrintingFlags() {
  return OpPrintingFlags()
      .useLocalScope()
      .assumeVerified()
      .enableDebugInfo(false)
      .elideLargeElementsAttrs();
}

static void append(std::string &code, Operation *op, AsmState &names) {
  llvm::raw_string_ostream stream(code);
  op->print(stream, names);
  stream << "\n";
}

static std::optional<Cost> toReport(const std::optional<poly::Cost> &cost) {
  if (!cost)
    return std::nullopt;
  return Cost{cost->cycles,
              cost->trips,
              cost->launches,
              cost->ii,
              describe(cost->bottleneck),
              cost->scratchBytes};
}

static bool leavesOuterLoops(const Outcome &outcome) {
  return outcome.isOutlined || outcome.estimates.ifPerfect;
}

static void decide(const WorkItem &item, const Outcome &outcome, Nest &nest) {
  nest.changed = outcome.changed;
  nest.notes = outcome.notes;
  nest.warnings = outcome.warnings;
  nest.estimates = {toReport(outcome.estimates.before),
                    toReport(outcome.estimates.after),
                    toReport(outcome.estimates.ifPerfect)};
  for (const Obstacle &obstacle : outcome.obstacles)
    nest.obstacles.push_back({toPlace(obstacle.location), obstacle.reason});
  if (item.isSkipped) {
    nest.decision = "skipped";
    nest.reason = "the loop has the attribute polyperfect.skip";
  } else if (leavesOuterLoops(outcome) && !outcome.notes.empty()) {
    nest.decision = outcome.isOutlined ? "outlined" : "unprofitable";
    nest.reason = outcome.notes.front();
    nest.notes.erase(nest.notes.begin());
  } else if (!outcome.summary.empty()) {
    nest.decision = "perfected";
    nest.reason = outcome.summary;
  } else if (outcome.plan && !outcome.plan->refusal) {
    size_t count = outcome.loops.size();
    nest.decision = "perfected";
    nest.reason = "made " + std::to_string(count) +
                  (count == 1 ? " perfect nest" : " perfect nests");
  } else if (!outcome.obstacles.empty()) {
    nest.decision = "declined";
    nest.reason = outcome.obstacles.back().reason;
    nest.perfectNests.clear();
  } else {
    nest.decision = "already-perfect";
    nest.reason = item.request.siblings == Siblings::Keep
                      ? "the band is perfect, and siblings=keep keeps any fork"
                      : "each loop but the innermost holds only a loop";
  }
}

Recorder::Recorder(FunctionOpInterface function, ArrayRef<WorkItem> worklist,
                   StringRef path)
    : function(function), path(path), inputNames(function, getPrintingFlags()) {
  for (const WorkItem &item : worklist)
    roots[item.loop] = 0;
  addNests(function, std::nullopt);
}

void Recorder::addNests(Operation *op, std::optional<unsigned> inside) {
  if (auto root = roots.find(op); root != roots.end()) {
    Nest &nest = nests.emplace_back();
    nest.place = toPlace(op->getLoc());
    nest.inside = inside;
    nestings.push_back(inside ? nestings[*inside] + 1 : 0);
    if (nestings.back() < kMaxNesting)
      append(nest.codeBefore, op, inputNames);
    inside = root->second = nests.size() - 1;
  }
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      addNests(&child, inside);
}

Outcome Recorder::perfect(RewriterBase &rewriter, const WorkItem &item,
                          poly::PlanCache &plans, Divider divide) {
  current = roots.at(item.loop);
  Nest nest;
  std::string fault;
  const NestRequest &request = item.request;
  auto analyze = [&](function_ref<void()> work) {
    poly::Budget apart(request.maxOperations);
    if (auto reason = runWithBackstop(request.maxOperations, work))
      fault = "the report leaves out the model of this nest: " + *reason;
  };
  auto name = [&](Value value) { return nameValue(value); };
  // The pass itself does not read a perfect nest.
  if (isa<affine::AffineForOp>(item.loop) && !item.isSkipped && !path.empty() &&
      nestings[current] < kMaxNesting) {
    LoopTree tree(item.loop, request);
    if (tree.isAffine() && tree.isPerfect()) {
      auto read = buildModel(tree, request);
      if (auto *model = std::get_if<NestModel>(&read))
        analyze([&] {
          nest = describe(*model, *plans.get(model->scop, request), path, name);
        });
    }
    // Such a plan is not that of the nest as it stands.
    if (!nest.stages.empty())
      nest.perfectNests.clear();
    nest.stages.clear();
    nest.isRescheduled = false;
  }
  std::vector<PerfectNest> parts;
  Outcome outcome = perfectNest(
      rewriter, item, plans,
      [&](const NestModel &model, const poly::Plan &plan) {
        analyze([&] { nest = describe(model, plan, path, name); });
        llvm::append_range(parts, nest.perfectNests);
      },
      divide);
  // The models were those of the nests inside it.
  if (leavesOuterLoops(outcome)) {
    nest = {};
    nest.perfectNests = std::move(parts);
  }
  if (!fault.empty())
    outcome.notes.push_back(fault);
  decide(item, outcome, nest);
  nest.place = std::move(nests[current].place);
  nest.inside = nests[current].inside;
  nest.codeBefore = std::move(nests[current].codeBefore);
  nests[current] = std::move(nest);
  return outcome;
}

std::vector<Nest> Recorder::takeNests() {
  AsmState names(function, getPrintingFlags());
  addCodeAfter(function, std::nullopt, names);
  // Of a nest that was rewritten with the one around it, only what it hoisted
  // is left.
  std::vector<bool> isAbsorbed(nests.size());
  for (auto [k, nest] : llvm::enumerate(nests)) {
    isAbsorbed[k] = nest.inside &&
                    (isAbsorbed[*nest.inside] || nests[*nest.inside].changed);
    if (isAbsorbed[k])
      nest.codeAfter.clear();
  }
  return std::move(nests);
}

void Recorder::addCodeAfter(Operation *op, std::optional<unsigned> inside,
                            AsmState &names) {
  for (const auto *owners : {&roots, &made}) {
    auto owner = owners->find(op);
    if (owner == owners->end() || owner->second == inside)
      continue;
    inside = owner->second;
    if (nestings[*inside] < kMaxNesting)
      append(nests[*inside].codeAfter, op, names);
  }
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      addCodeAfter(&child, inside, names);
}

/// A new value may have the address of an old one, but not its name.
std::string Recorder::nameValue(Value value) {
  Operation *owner = value.getDefiningOp();
  if (made.contains(owner ? owner : value.getParentBlock()->getParentOp()))
    return "";
  std::string name;
  llvm::raw_string_ostream stream(name);
  value.printAsOperand(stream, inputNames);
  return StringRef(name).starts_with("%") ? name : "";
}

void Recorder::notifyOperationInserted(Operation *op,
                                       OpBuilder::InsertPoint previous) {
  if (!previous.isSet())
    made[op] = current;
}

void Recorder::notifyOperationErased(Operation *op) {
  roots.erase(op);
  made.erase(op);
}

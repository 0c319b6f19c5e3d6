#include "Driver/Resolver.h"

#include "Build/Kernels.h"
#include "Compatibility.h"
#include "Emit/LoopAttributes.h"
#include "Exchange/TargetFile.h"
#include "Model/LoopTree.h"
#include "polyhedral/FileName.h"

using namespace mlir;
using namespace polyperfect;

static constexpr StringLiteral kDenial = "distinct-args=false";

/// The option that names a file and differs between the two; empty if none
/// does.
static StringRef findModuleOption(const PerfectionOptions &before,
                                  const PerfectionOptions &after) {
  if (after.report != before.report)
    return "option 'report'";
  if (after.exportGuards != before.exportGuards)
    return "option 'export-guards'";
  if (after.schedule != before.schedule && poly::givesSchedules(after.schedule))
    return "a file for option 'schedule'";
  if (after.guards != before.guards && poly::isJsonFile(after.guards))
    return "a file for option 'guards'";
  if (after.target != before.target && poly::isJsonFile(after.target))
    return "a file for option 'target'";
  return "";
}

static bool isFor(const poly::Machine &machine,
                  const poly::Consumer &consumer) {
  return consumer.kind == poly::Consumer::Kind::Cgra
             ? machine.isCgra()
             : consumer.machine.value_or(machine.kind) == machine.kind;
}

LogicalResult polyperfect::readTarget(const PerfectionOptions &options,
                                      const poly::Consumer &consumer,
                                      Location location,
                                      std::optional<poly::Machine> &described) {
  if (poly::findMachine(options.target))
    return success();
  llvm::Expected<poly::Machine> read = readTargetFile(options.target);
  if (!read || !isFor(*read, consumer))
    return emitError(location)
           << "cannot use the target in '" << options.target << "': "
           << (read ? "member \"base\" names another target than the pipeline"
                    : toString(read.takeError()));
  described = std::move(*read);
  return success();
}

std::optional<std::string>
polyperfect::findConflict(const PerfectionOptions &options,
                          const poly::Consumer &consumer) {
  using Kind = poly::Consumer::Kind;
  if ((options.flatten || options.parallel) && consumer.kind != Kind::Unknown)
    return std::string("option '") +
           (options.flatten ? "flatten" : "parallel") + "' contradicts " +
           (consumer.kind == Kind::Cgra ? "--perfect-for-cgra"
                                        : "--perfect-for-tiling") +
           ", which makes nests of affine.for";
  if (auto machine = poly::findMachine(options.target);
      machine && !isFor(*machine, consumer))
    return "'target=" + options.target +
           "' contradicts this pipeline, which is for another target";
  if (const char *form = poly::findFormOfNests(options);
      form && options.siblings == Siblings::Keep &&
      poly::givesSchedules(options.schedule))
    return std::string("'siblings=keep' leaves a file's schedule as it stands, "
                       "which contradicts option '") +
           form + "'";
  return findConflict(options);
}

Resolver::Resolver(Operation *op, PerfectionOptions options)
    : options(std::move(options)), calls(op),
      assumptions(op, this->options.assume, calls),
      takesEstimates(takesAnalysisRemarks(op->getContext())),
      mayAddFunctions(!isa<FunctionOpInterface>(op)) {}

void Resolver::applyAttributes(ArrayRef<Operation *> loops,
                               PerfectionOptions &own) const {
  std::string settings;
  auto apply = [&](Attribute attribute) -> std::optional<std::string> {
    auto text = dyn_cast<StringAttr>(attribute);
    if (!text)
      return "expected a string";
    PerfectionOptions alone = own;
    if (std::optional<std::string> error = applySettings(text.str(), alone))
      return error;
    if (alone.scope != own.scope)
      return "option 'scope' covers a whole function, not one loop";
    if (alone.assume != own.assume)
      return "option 'assume' covers no single loop; give the function the "
             "attribute polyperfect.assume";
    if (StringRef option = findModuleOption(own, alone); !option.empty())
      return option.str() + " covers the whole module, not one loop";
    // The bounds and guards that were chosen further out are for other nests.
    if (alone.flatten && !own.flatten) {
      own.bounds = Bounds::Keep;
      own.guards = PerfectionOptions().guards;
    }
    settings = mergeSettings(settings, text);
    if (auto error = applySettings(settings, own))
      return error;
    return findConflict(own, consumer);
  };
  for (Operation *loop : loops)
    if (Attribute attribute = loop->getDiscardableAttr(kOptionsAttribute))
      if (std::optional<std::string> error = apply(attribute))
        throw Obstacle{loop->getLoc(), kOptionsAttribute.str() + ": " + *error};
}

PerfectionOptions Resolver::getOptionsAround(Operation *op) const {
  Operation *parent = op->getParentOp();
  if (!parent || (isa<FunctionOpInterface>(op) && !isPendingKernel(op)))
    return options;
  PerfectionOptions own = getOptionsAround(parent);
  if (isLoop(parent))
    applyAttributes(parent, own);
  return own;
}

/// Whether a loop in or around the nest at `root` takes `distinct-args` back.
/// Such a loop has accesses in common with the nest.
static bool isPromiseDenied(Operation *root) {
  bool isDenied = false;
  auto visit = [&](Operation *op) {
    auto text =
        isLoop(op) ? op->getAttrOfType<StringAttr>(kOptionsAttribute) : nullptr;
    isDenied |= text && llvm::is_contained(splitSettings(text), kDenial);
  };
  root->walk(visit);
  for (Operation *op = root->getParentOp(); op; op = op->getParentOp())
    visit(op);
  return isDenied;
}

NestRequest Resolver::resolve(Operation *root,
                              const PerfectionOptions &own) const {
  NestRequest request(own, answers, described ? &*described : nullptr);
  request.consumer = consumer;
  request.calls = &calls;
  request.estimates |= takesEstimates;
  if (auto given = schedules.find(root); given != schedules.end()) {
    request.order = poly::GivenOrder{given->second};
    // The schedule speaks of the whole tree, and its own forks are kept.
    request.keepsForks =
        own.siblings == Siblings::Keep && !poly::findFormOfNests(own);
    if (request.keepsForks)
      request.siblings = Siblings::Concatenate;
  }
  Operation *function =
      isa<FunctionOpInterface>(root)
          ? root
          : root->getParentOfType<FunctionOpInterface>().getOperation();
  // The arguments of a kernel state all that is known of their aliasing.
  if (function && isPendingKernel(function)) {
    request.distinctArgs = false;
    request.facts =
        assumptions.findForKernel(cast<FunctionOpInterface>(function));
    return request;
  }
  request.facts = assumptions.find(function);
  bool isDistinct = own.distinctArgs || calls.getsDistinctBuffers(function);
  if (isDistinct || consumer.kind != poly::Consumer::Kind::Unknown) {
    bool isBroken = calls.findOverlappingCall(function).has_value();
    bool isDenied = isPromiseDenied(root);
    request.distinctArgs = isDistinct && !isBroken && !isDenied;
    if (!isDenied && isBroken == isDistinct)
      request.aliasing = isBroken ? Aliasing::Overruled : Aliasing::Unpromised;
  }
  return request;
}

bool Resolver::holdsSchedule(Operation *op) const {
  return !schedules.empty() && op->walk([&](Operation *inner) {
                                   return schedules.contains(inner)
                                              ? WalkResult::interrupt()
                                              : WalkResult::advance();
                                 }).wasInterrupted();
}

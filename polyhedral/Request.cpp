#include "polyhedral/Request.h"

using namespace polyperfect;
using namespace polyperfect::poly;

const char *poly::findFormOfNests(const PerfectionOptions &options) {
  if (options.flatten)
    return "flatten";
  if (options.bounds != Bounds::Keep)
    return "bounds";
  if (options.carry != Carry::IterArgs)
    return "carry";
  return options.guardOp != GuardOp::Affine ? "guard-op" : nullptr;
}

Request::Request(const PerfectionOptions &options, const GuardAnswers *answers,
                 const Machine *described)
    : guards(findGuardMethod(options.guards, answers)),
      printsTrees(options.dumpSchedule || !options.report.empty()) {
#define POLYPERFECT_PLAN_OPTION(Type, member, name, init, help)                \
  member = options.member;
#include "polyperfect/Options.def"
  if (options.schedule == "isl")
    order = IslOrder();
  else if (options.schedule == "pipeline")
    order = SearchedOrder();
  machine =
      findMachine(options.target).value_or(described ? *described : Machine());
  if (options.launchCycles != kAsTarget)
    machine.launchCycles = options.launchCycles;
  if (options.operationsPerCycle != kAsTarget)
    machine.operationsPerCycle = options.operationsPerCycle;
  if (guardCost == GuardCost::Auto)
    guardCost = machine.kind == Machine::Kind::Hls ? GuardCost::Area
                                                   : GuardCost::Constraints;
  // These targets run any tree. A form that was asked for needs perfect nests.
  keepsForks = options.profitable && !machine.isCgra() &&
               hasOrder<SearchedOrder>() && !findFormOfNests(options) &&
               siblings != Siblings::Concatenate && siblings != Siblings::Fuse;
  // A new order is made perfect before it is flattened. Other forms than these
  // would only add idle iterations and memory there.
  if (flatten) {
    siblings = Siblings::Concatenate;
    emptyLoops = EmptyLoops::Widen;
    carry = Carry::IterArgs;
  }
}

Fingerprint &poly::operator<<(Fingerprint &key, const Request &request) {
#define POLYPERFECT_PLAN_OPTION(Type, member, name, init, help)                \
  key << request.member;
#include "polyperfect/Options.def"
  const auto *given = std::get_if<GivenOrder>(&request.order);
  return key << int64_t(request.order.index())
             << std::string_view(given ? given->text : "")
             << std::string_view(request.guards.name)
             << request.guards.isForLackOfBudget << request.consumer.kind
             << request.consumer.memoryHazards << request.printsTrees
             << request.machine << request.keepsForks;
}

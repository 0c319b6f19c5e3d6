#include "polyhedral/Request.h"

using namespace polyperfect;
using namespace polyperfect::poly;

Request::Request(const PerfectionOptions &options, const GuardAnswers *answers)
    : guards(findGuardMethod(options.guards, answers)),
      printsTrees(options.dumpSchedule || !options.report.empty()) {
#define POLYPERFECT_PLAN_OPTION(Type, member, name, init, help)                \
  member = options.member;
#include "polyperfect/Options.def"
  if (options.schedule == "isl")
    order = IslOrder();
  else if (options.schedule == "pipeline")
    order = SearchedOrder();
  if (guardCost == GuardCost::Auto)
    guardCost = GuardCost::Constraints;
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
             << request.consumer.memoryHazards << request.printsTrees;
}

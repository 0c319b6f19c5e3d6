#ifndef POLYPERFECT_LIB_NESTREQUEST_H
#define POLYPERFECT_LIB_NESTREQUEST_H

#include "polyhedral/Request.h"

namespace polyperfect {

class Calls;
struct FunctionFacts;

/// Why `distinctArgs` is off.
enum class Aliasing : uint8_t {
  AsAsked,
  /// No promise was made, and nothing speaks against one. Set for a consumer.
  Unpromised,
  /// A call in the module breaks the promise.
  Overruled,
};

/// All that is asked for one nest. The driver resolves it once, from the
/// options of the pass, the attributes of the loops and the calls in the
/// module.
struct NestRequest : poly::Request {
  NestRequest() = default;
  explicit NestRequest(const PerfectionOptions &options,
                       const poly::GuardAnswers *answers = nullptr,
                       const poly::Machine *described = nullptr)
      : Request(options, answers, described),
        estimates(!options.report.empty()) {
#define POLYPERFECT_NEST_OPTION(Type, member, name, init, help)                \
  member = options.member;
#include "polyperfect/Options.def"
  }

#define POLYPERFECT_NEST_OPTION(Type, member, name, init, help)                \
  Type member = init;
#include "polyperfect/Options.def"
  /// Whether anyone will see the estimates of the nest. They take about as long
  /// as planning it.
  bool estimates = false;
  Aliasing aliasing = Aliasing::AsAsked;
  /// Null if nothing is known of other functions.
  const Calls *calls = nullptr;
  /// Null if nothing is known of its sizes.
  const FunctionFacts *facts = nullptr;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_NESTREQUEST_H

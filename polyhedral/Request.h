// What the planner is asked for: the options of one nest, resolved and typed.
#ifndef POLYPERFECT_POLYHEDRAL_REQUEST_H
#define POLYPERFECT_POLYHEDRAL_REQUEST_H

#include "polyhedral/Affine/Fingerprint.h"
#include "polyhedral/Cost/Machine.h"
#include "polyhedral/Guards/Strategies.h"
#include "polyperfect/Options.h"

#include <variant>

namespace polyperfect::poly {

struct OriginalOrder {};
/// That of isl's scheduler.
struct IslOrder {};
/// The cheapest by the cost model.
struct SearchedOrder {};
/// A user's schedule: a tree or a union map in isl's syntax.
struct GivenOrder {
  std::string text;
};
using Order = std::variant<OriginalOrder, IslOrder, SearchedOrder, GivenOrder>;

/// What will consume the nests.
struct Consumer {
  enum class Kind : uint8_t { Unknown, Cgra, Tiling };
  Kind kind = Kind::Unknown;
  /// For a CGRA. The others order memory themselves.
  MemoryHazards memoryHazards = MemoryHazards::Warn;
  /// The kind of target that a pipeline is for, if it is for one.
  std::optional<Machine::Kind> machine = std::nullopt;
};

struct Request {
  Request() = default;
  /// `options` must have no conflict. A file of schedules gives the original
  /// order, until the nest's own takes its place. `answers` are those in the
  /// file that `guards` names, if it names one; `described` is the target in
  /// the file that `target` names.
  explicit Request(const PerfectionOptions &options,
                   const GuardAnswers *answers = nullptr,
                   const Machine *described = nullptr);

  template <typename Kind>
  bool hasOrder() const {
    return std::holds_alternative<Kind>(order);
  }
  bool reorders() const {
    return !hasOrder<OriginalOrder>() || !tileSizes.empty();
  }
  /// Whether guards cost something else than their constraints.
  bool pricesGuards() const {
    return guardCost == GuardCost::Area || guardCost == GuardCost::Executions;
  }
  bool isForCgra() const { return consumer.kind == Consumer::Kind::Cgra; }
  bool removesHazards() const {
    return consumer.memoryHazards == MemoryHazards::Remove;
  }

#define POLYPERFECT_PLAN_OPTION(Type, member, name, init, help)                \
  Type member = init;
#include "polyperfect/Options.def"
  Order order;
  GuardMethod guards;
  Consumer consumer;
  Machine machine;
  /// Whether a new order is written as it stands. A loop that holds several
  /// others then stays outside them, and nothing is sunk.
  bool keepsForks = false;
  /// Whether the plan is to hold its schedule trees as text.
  bool printsTrees = false;
};

/// The first of `options` that asks for a form which only perfect nests have;
/// null if none does.
const char *findFormOfNests(const PerfectionOptions &options);

Fingerprint &operator<<(Fingerprint &key, const Request &request);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_REQUEST_H

// The one list of fallbacks.
#ifndef POLYPERFECT_POLYHEDRAL_ATTEMPTS_H
#define POLYPERFECT_POLYHEDRAL_ATTEMPTS_H

#include "polyhedral/Model/Scop.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// The requests to try for one nest, until one succeeds:
///
/// 1. What was asked for.
/// 2. That in the input's order, since an order that we chose must not cost the
///    nest its perfection.
/// 3. That without tiles.
///
/// Each of the three is tried again with other guards, if its own were the
/// cause: with plain ones if the budget was spent; and if something overflowed,
/// with those of the fewest constraints, and then without the search for the
/// least.
class Attempts {
public:
  /// A user's own schedule is given up only if `isOrderOptional`.
  explicit Attempts(Request asked, bool isOrderOptional = false)
      : guards(asked.guards), guardCost(asked.guardCost),
        request(std::move(asked)), isOrderOptional(isOrderOptional) {}

  const Request &getRequest() const { return request; }

  /// Goes on to the next request that might avoid `failure`. False if there is
  /// none.
  bool advance(const Refusal &failure);

  /// What the current request does without, as whole sentences.
  std::vector<std::string> explain() const;

private:
  GuardMethod guards;
  GuardCost guardCost;
  Request request;
  bool isOrderOptional;
  std::vector<std::string> notes;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ATTEMPTS_H

#include "Validate/Prove/Ranges.h"

#include "Validate/Prove/Bounds.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Whether the operation has a meaning without its reading.
static bool canStayUnread(const Demand &demand) {
  return demand.failure != Demand::Failure::Deviates &&
         (demand.isUnsigned || isInDialect(demand.op, "arith"));
}

RangeChecker::RangeChecker(Program &before, Program &after, Terms &terms,
                           bool isLenient)
    : before(before), after(after), terms(terms), isLenient(isLenient),
      old(collectDemands(before, terms)), now(collectDemands(after, terms)),
      definedness(before, after, terms, old) {
  llvm::copy_if(now.ranges, std::back_inserter(pending),
                std::not_fn(canStayUnread));
}

bool RangeChecker::tolerates(const isl::set &sizes) {
  if (sizes.is_empty())
    return true;
  bool isHuge = areHuge(sizes, terms);
  missedHugeSizes |= isHuge && !isLenient;
  refused = sizes;
  return isHuge && isLenient;
}

bool RangeChecker::meets(const Demand &demand, bool inOrder) {
  isl::set sizes =
      definedness
          .findViolation(before, demand, &definedness.getOwnReach(), inOrder)
          .sizes;
  if (!tolerates(sizes))
    return false;
  if (!sizes.is_empty())
    excluded.push_back(sizes);
  return true;
}

bool RangeChecker::mayHold(const Demand &demand) {
  auto [sizes, isHopeful] = definedness.findViolation(after, demand, nullptr);
  if (!tolerates(sizes))
    return false;
  if (isHopeful || !sizes.is_empty())
    pending.emplace_back(demand);
  return true;
}

// If the original surely uses a parameter, it is no poison.
bool RangeChecker::mayHold(const PoisonUse &use) {
  auto [sizes, isHopeful] = definedness.findViolation(use, nullptr);
  refused = sizes;
  if (sizes.is_empty() && isHopeful)
    pending.emplace_back(use);
  return sizes.is_empty();
}

static Obstacle describePoison(const PoisonUse &use, const isl::set &sizes) {
  return {quoteName(use.user) + " may be steered by poison", nullptr, use.user,
          sizes};
}

static std::string describeOverflow(const Demand &demand) {
  if (demand.failure == Demand::Failure::Deviates)
    return quoteName(demand.op) + " may depend on a limit";
  return quoteName(demand.op) + (demand.isUnsigned
                                     ? " may take a negative number as unsigned"
                                     : " may overflow");
}

// A reading that wraps must not excuse itself, so each of the original's may
// rely only on those before it.
std::optional<Obstacle> RangeChecker::findUnreadable() {
  std::optional<Obstacle> obstacle;
  for (Program *program : {&after, &before}) {
    bool isOld = program == &before;
    for (const Demand &demand : (isOld ? old : now).ranges) {
      if (isOld ? demand.failure != Demand::Failure::Wraps ||
                      meets(demand, /*inOrder=*/true)
                : !canStayUnread(demand) || mayHold(demand))
        continue;
      program->reader.markOpaque(demand.op);
      if (!obstacle)
        obstacle =
            Obstacle{describeOverflow(demand), isOld ? demand.op : nullptr,
                     isOld ? nullptr : demand.op, refused};
    }
  }
  if (obstacle)
    return obstacle;
  for (const PoisonUse &use : now.poisonUses) {
    if (mayHold(use))
      continue;
    // Unread, it makes its loop or branch an operation that must be unchanged.
    terms.bannedTerms.insert(use.term);
    obstacle = describePoison(use, refused);
  }
  return obstacle;
}

bool RangeChecker::isExact(Program &program, Value value, Operation *place,
                           const isl::set &instances) {
  Demands demands = collectDemands(program, terms, value, place, instances);
  if (&program == &before)
    return llvm::all_of(demands.ranges, [&](const Demand &demand) {
      return demand.failure != Demand::Failure::Wraps || meets(demand);
    });
  auto isHopeful = [&](const auto &demand) { return mayHold(demand); };
  return llvm::all_of(demands.poisonUses, isHopeful) &&
         llvm::all_of(demands.ranges, isHopeful);
}

void RangeChecker::checkPending(const Reach &reach, size_t &next) {
  // A check may compare conditions, and so add to the list.
  while (next < pending.size()) {
    std::variant<Demand, PoisonUse> entry = pending[next++];
    if (const auto *use = std::get_if<PoisonUse>(&entry)) {
      if (isl::set sizes = definedness.findViolation(*use, &reach).sizes;
          !sizes.is_empty())
        throw describePoison(*use, sizes);
      continue;
    }
    const auto &demand = std::get<Demand>(entry);
    after.turnTo(demand.op);
    isl::set sizes = definedness.findViolation(after, demand, &reach).sizes;
    if (sizes.is_empty())
      continue;
    if (!areHuge(sizes, terms))
      throw Obstacle{describeOverflow(demand) + " where the original does not",
                     nullptr, demand.op, sizes};
    excluded.push_back(sizes);
  }
}

std::vector<ArgumentBound> RangeChecker::getBounds() const {
  return findBounds(excluded, terms);
}

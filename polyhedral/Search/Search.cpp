#include "polyhedral/Search/Search.h"

#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Search/Candidates.h"

#include "polyhedral/Budget.h"
#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// About the operations of isl that one candidate of a few statements takes.
static constexpr uint64_t kOperationsPerCandidate = 10'000;
static constexpr size_t kStatementsPerCandidate = 4;
/// Siblings are priced apart at first, where they cannot show whether their
/// shapes match. So each offers this many orders.
static constexpr size_t kNumOffers = 2;
/// Joining two nests saves the smaller at best, so it is not tried on a part of
/// their sum below this. Nor does a smaller gain justify a new order.
static constexpr double kLeastGain = 0.02;

namespace {

struct Offer {
  Candidates orders;
  double cycles;
};
/// The cheapest first.
using Offers = std::vector<Offer>;

class Searcher {
public:
  Searcher(IslContext &isl, IslScop &scop, const Node &root,
           const Request &request)
      : isl(isl), scop(scop.getScop()), request(request), finder(scop, root),
        pricer(scop, root, request), whole(finder.getWholeNest()),
        budget(1 + (request.maxOperations == 0 ? kDefaultMaxOperations
                                               : request.maxOperations) /
                       kOperationsPerCandidate) {}

  SearchResult run() {
    Offer best{{}, kUnaffordable};
    attempt([&] { best.cycles = pricer.priceOriginal() * (1 - kLeastGain); });
    std::vector<std::vector<StatementSet>> partitions = findPartitions();
    for (size_t k = 0; k < partitions.size(); ++k)
      if (std::optional<Offer> offer =
              arrangeNests(partitions[k], best.cycles,
                           shareOf(budget, partitions.size() - k)))
        best = std::move(*offer);
    isl.renewQuota();
    SearchResult result{std::nullopt, hasGivenUp};
    if (!best.orders.empty())
      result.schedule = pricer.toSchedule(best.orders);
    return result;
  }

private:
  struct Nest : Offer {
    StatementSet members;
  };

  /// One spent quota ends the search, with what it has found.
  void attempt(const std::function<void()> &work) {
    isl.renewQuota();
    // The order that it finds must still be checked and turned into loops.
    const Budget *all = Budget::getCurrent();
    hasGivenUp = hasGivenUp || spent > 2 * budget ||
                 (all && all->getLeft() < request.maxOperations / 6) ||
                 !isl.withinBudget(work);
  }

  /// Where the first of `count` equal shares of the work up to `end` stops.
  uint64_t shareOf(uint64_t end, size_t count) const {
    return spent + (end - std::min(end, spent)) / count;
  }

  /// The finest nests that are legal, and the finest that expand no scalar.
  std::vector<std::vector<StatementSet>> findPartitions() const {
    if (request.siblings == Siblings::Concatenate ||
        request.siblings == Siblings::Fuse)
      return {{whole.members}};
    StatementGraph graph = whole.getGraph();
    closeTransitively(graph);
    std::vector<StatementSet> finest = findComponents(graph, whole.members);
    for (unsigned storage = 0; storage < scop.storages.size(); ++storage) {
      StatementSet users = pricer.findUsers(storage);
      for (size_t k = 0; scop.isPrivate(storage) && k < graph.size(); ++k)
        if (users[k])
          graph[k] |= users;
    }
    closeTransitively(graph);
    std::vector<StatementSet> tied = findComponents(graph, whole.members);
    if (tied == finest)
      return {finest};
    return {tied, finest};
  }

  /// Nothing unless all nests together cost less than `cutoff`.
  std::optional<Offer> arrangeNests(const std::vector<StatementSet> &parts,
                                    double cutoff, uint64_t end) {
    bool mayJoin = request.siblings != Siblings::Distribute &&
                   request.statements != Statements::Distribute;
    std::vector<Nest> nests;
    for (size_t k = 0; k < parts.size(); ++k) {
      size_t numLeft = 2 * (parts.size() - k);
      std::optional<Nest> own =
          arrangeNest(parts[k], cutoff, shareOf(end, numLeft - (k == 0)));
      if (!own)
        return std::nullopt;
      while (mayJoin && !nests.empty()) {
        double apart = nests.back().cycles + own->cycles;
        if (std::min(nests.back().cycles, own->cycles) < apart * kLeastGain)
          break;
        std::optional<Nest> joined = arrangeNest(
            nests.back().members | own->members, apart, shareOf(end, numLeft));
        if (!joined)
          break;
        own = std::move(joined);
        nests.pop_back();
      }
      nests.push_back(std::move(*own));
    }
    Offer all{{}, 0};
    for (Nest &one : nests) {
      all.orders.push_back(std::move(one.orders.front()));
      all.cycles += one.cycles;
    }
    return all.cycles < cutoff ? std::optional(all) : std::nullopt;
  }

  std::optional<Nest> arrangeNest(const StatementSet &members, double cutoff,
                                  uint64_t end) {
    nest = members;
    toBeat = cutoff;
    Offers offers = arrange(whole.select(members), end);
    if (offers.empty())
      return std::nullopt;
    return Nest{std::move(offers.front()), members};
  }

  /// The best orders for `group` inside the loops of `outerRows`. It tries the
  /// first that is legal even if the work has passed `end`.
  Offers arrange(const Group &group, uint64_t end) {
    Offers offers;
    if (group.countOpenLevels() == 0) {
      if (std::optional<Candidates> body = sortStatements(group))
        weigh(std::move(*body), group.members, offers);
      return offers;
    }
    std::vector<StatementSet> siblings;
    if (!outerRows.empty())
      siblings = findSiblings(group);
    std::vector<Row> rows;
    attempt([&] { rows = finder.findRows(group); });

    uint64_t start = spent;
    if (siblings.size() > 1)
      arrangeApart(group, siblings, shareOf(end, rows.empty() ? 1 : 2), offers);
    for (size_t k = 0; k < rows.size() && (spent < end || spent == start);
         ++k) {
      std::optional<Group> inside;
      attempt([&] { inside = finder.enter(group, rows[k]); });
      if (!inside)
        break;
      outerRows.push_back(rows[k]);
      for (Offer &offer : arrange(*inside, shareOf(end, rows.size() - k)))
        keep({{{rows[k], std::move(offer.orders)}}, offer.cycles}, offers);
      outerRows.pop_back();
    }
    // A dead end is work too.
    spent += spent == start;
    return offers;
  }

  void arrangeApart(const Group &group,
                    const std::vector<StatementSet> &siblings, uint64_t end,
                    Offers &offers) {
    std::vector<Offers> choices;
    for (size_t k = 0; k < siblings.size(); ++k) {
      Group own = group.select(siblings[k]);
      if (own.countOpenLevels() > 0)
        choices.push_back(arrange(own, shareOf(end, siblings.size() - k + 1)));
      else if (std::optional<Candidates> body = sortStatements(own))
        choices.push_back({{std::move(*body), 0}});
      if (choices.size() == k || choices.back().empty())
        return;
    }
    // The best of each, and then the second best of one at a time.
    for (size_t varied = choices.size() + 1; varied-- > 0;) {
      if (varied < choices.size() &&
          (choices[varied].size() < 2 || spent > end))
        continue;
      Candidates body;
      for (size_t k = 0; k < choices.size(); ++k)
        for (const Candidate &order : choices[k][k == varied].orders)
          body.push_back(order);
      weigh(std::move(body), group.members, offers);
    }
  }

  std::vector<StatementSet> findOrderedComponents(const Group &group) const {
    StatementGraph graph = group.getGraph();
    closeTransitively(graph);
    return findComponents(graph, group.members);
  }

  unsigned firstOf(const StatementSet &members) const {
    unsigned first = 0;
    while (!members[first])
      ++first;
    return first;
  }

  /// Siblings will share one body anyway, so neighbours that the input has in
  /// one loop gain nothing from parting.
  std::vector<StatementSet> findSiblings(const Group &group) const {
    auto findDeepestPath = [&](const StatementSet &members) {
      LoopPath deepest;
      for (unsigned k = 0; k < group.openLevels.size(); ++k)
        if (members[k] && finder.getPath(k).size() > deepest.size())
          deepest = finder.getPath(k);
      return deepest;
    };
    std::vector<StatementSet> siblings;
    for (const StatementSet &component : findOrderedComponents(group))
      if (!siblings.empty() &&
          findDeepestPath(siblings.back()) == findDeepestPath(component))
        siblings.back() |= component;
      else
        siblings.push_back(component);
    return siblings;
  }

  /// The statements of one iteration, unless their dependences form a cycle.
  std::optional<Candidates> sortStatements(const Group &group) const {
    Candidates body;
    for (const StatementSet &component : findOrderedComponents(group)) {
      if (component.count() > 1)
        return std::nullopt;
      body.push_back({{}, {}, firstOf(component)});
    }
    return body;
  }

  /// Prices `body`, which runs `members`, inside the loops of `outerRows`.
  void weigh(Candidates body, const StatementSet &members, Offers &offers) {
    Candidate tree{{}, body};
    for (size_t level = outerRows.size(); level-- > 0;) {
      for (const auto &[statement, value] : outerRows[level])
        if (members[statement])
          tree.row[statement] = value;
      if (level > 0)
        tree = {{}, {std::move(tree)}};
    }
    spent += 1 + members.count() / kStatementsPerCandidate;
    double cycles = kUnaffordable;
    attempt([&] { cycles = pricer.price(tree, members, nest, toBeat); });
    if (cycles >= toBeat)
      return;
    if (members == nest)
      toBeat = cycles;
    keep({std::move(body), cycles}, offers);
  }

  static void keep(Offer offer, Offers &offers) {
    auto dearer = std::find_if(offers.begin(), offers.end(), [&](auto &other) {
      return other.cycles > offer.cycles;
    });
    offers.insert(dearer, std::move(offer));
    if (offers.size() > kNumOffers)
      offers.pop_back();
  }

  IslContext &isl;
  const Scop &scop;
  const Request &request;
  RowFinder finder;
  CandidatePricer pricer;
  Group whole;
  /// In candidates.
  uint64_t budget, spent = 0;
  bool hasGivenUp = false;

  /// The nest that is being arranged, and the cycles of its best order so far.
  StatementSet nest;
  double toBeat = kUnaffordable;
  std::vector<Row> outerRows;
};

} // namespace

SearchResult poly::searchSchedule(IslContext &isl, IslScop &scop,
                                  const Node &root, const Request &request) {
  const std::vector<StatementBody> &bodies = scop.getScop().bodies;
  if (bodies.size() > kMaxSearchedStatements)
    throw Refusal("the nest has more than " +
                  std::to_string(kMaxSearchedStatements) +
                  " statements, which is the limit for schedule=pipeline");
  if (bodies.empty() || std::any_of(bodies.begin(), bodies.end(),
                                    std::mem_fn(&StatementBody::isConvergent)))
    return {};
  return Searcher(isl, scop, root, request).run();
}

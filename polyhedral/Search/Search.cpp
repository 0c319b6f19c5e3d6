#include "polyhedral/Search/Search.h"

#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Search/PointLoops.h"

#include "polyhedral/Budget.h"
#include "polyhedral/Cost/Waste.h"
#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

/// About the operations of isl that one candidate of a few statements takes.
static constexpr uint64_t kOperationsPerCandidate = 10'000;
static constexpr size_t kStatementsPerCandidate = 4;
/// Siblings are priced apart at first, where they cannot show whether their
/// shapes match. So each offers this many orders.
static constexpr size_t kNumOffers = 2;
/// Joining two nests saves the smaller at best, so it is not tried on a part of
/// their sum below this.
static constexpr double kLeastGainOfJoining = 0.02;
/// What the provers are charged for a candidate that counts as one more.
static constexpr uint64_t kWorkPerCandidate = 20'000;
/// The side of a tile. Along its innermost loop it may also be long, for
/// vectors, or short, so that a prefetcher can follow all its rows.
static constexpr int64_t kTileSide = 32, kLongSide = 256, kShortSide = 12;
/// An order that is this much slower than another is not tried in tiles.
static constexpr double kMostGainOfTiling = 2;

namespace {

struct Offer {
  Candidates orders;
  double cycles;
  Bottleneck::Kind bottleneck = Bottleneck::Kind::Size;
  bool isTiled = false;
};
/// The cheapest first.
using Offers = std::vector<Offer>;

class Searcher {
public:
  Searcher(IslContext &isl, const Node &root, const Request &request,
           CandidatePricer &pricer, Dependences &dependences)
      : isl(isl), scop(dependences.getScop()), request(request),
        finder(root, dependences), pricer(pricer), whole(finder.getWholeNest()),
        budget(1 + (request.maxOperations == 0 ? kDefaultMaxOperations
                                               : request.maxOperations) /
                       kOperationsPerCandidate) {}

  SearchResult run() {
    Offer best{{}, request.keepsForks ? 0 : kUnaffordable};
    attempt([&] {
      best.cycles =
          pricer.priceOriginal() * (1 - request.machine.getLeastGain());
    });
    Partitions partitions = findPartitions(whole);
    if (request.siblings == Siblings::Concatenate ||
        request.siblings == Siblings::Fuse)
      partitions = {{whole.members}};
    for (size_t k = 0; k < partitions.size(); ++k)
      if (std::optional<Offer> offer =
              arrangeNests(partitions[k], best.cycles,
                           shareOf(budget, partitions.size() - k)))
        best = std::move(*offer);
    isl.renewQuota();
    return {std::move(best.orders), best.isTiled, hasGivenUp};
  }

private:
  using Partitions = std::vector<std::vector<StatementSet>>;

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

  /// The finest parts that expand no scalar, and the finest that are legal.
  Partitions findPartitions(const Group &group) const {
    StatementGraph graph = group.getGraph();
    closeTransitively(graph);
    std::vector<StatementSet> finest = findComponents(graph, group.members);
    for (unsigned storage = 0; storage < scop.storages.size(); ++storage) {
      StatementSet users = pricer.findUsers(storage) & group.members;
      for (size_t k = 0; scop.isPrivate(storage) && k < graph.size(); ++k)
        if (users[k])
          graph[k] |= users;
    }
    closeTransitively(graph);
    std::vector<StatementSet> tied = findComponents(graph, group.members);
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
        if (std::min(nests.back().cycles, own->cycles) <
            apart * kLeastGainOfJoining)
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
      all.isTiled |= one.isTiled;
    }
    return all.cycles < cutoff ? std::optional(all) : std::nullopt;
  }

  std::optional<Nest> arrangeNest(const StatementSet &members, double cutoff,
                                  uint64_t end) {
    nest = members;
    toBeat = mayTile ? cutoff * kMostGainOfTiling : cutoff;
    Offers offers = arrangeInTiles(whole.select(members), end);
    if (offers.empty() || offers.front().cycles >= cutoff)
      return std::nullopt;
    return Nest{std::move(offers.front()), members};
  }

  Offers arrangeInTiles(const Group &group, uint64_t end) {
    Offers offers = arrange(group, end);
    if (mayTile && !offers.empty() &&
        offers.front().bottleneck != Bottleneck::Kind::Size)
      attempt([&] { tile(group, offers.front()); });
    return offers;
  }

  /// Tiles the longest permutable band at the inner end of `best`, if that is a
  /// perfect nest, with each loop of it as the innermost.
  void tile(Group group, Offer &best) {
    std::vector<Row> rows;
    Candidates body = best.orders;
    while (body.size() == 1 && !body[0].row.empty()) {
      rows.push_back(body[0].row);
      body = std::exchange(body[0].body, {});
    }
    if (std::any_of(body.begin(), body.end(),
                    [](const Candidate &one) { return !one.row.empty(); }))
      return;
    auto first = rows.begin();
    while (rows.end() - first > 1 &&
           !std::all_of(first, rows.end(), [&](const Row &row) {
             return finder.runsForwards(group, row);
           }))
      group = finder.enter(group, *first++);
    std::vector<Row> band(first, rows.end());
    rows.erase(first, rows.end());
    double least = best.cycles * (1 - request.machine.getLeastGain());
    for (size_t k = band.size(); band.size() > 1 && k-- > 0;)
      for (int64_t length : {kLongSide, kTileSide, kShortSide}) {
        std::vector<Row> points = moveInnermost(band, k), tiled = rows;
        for (const Row &point : points)
          for (auto &entry : tiled.emplace_back(point))
            entry.second = entry.second.floorDiv(
                &point == &points.back() ? length : kTileSide);
        if (length == kShortSide)
          std::rotate(tiled.begin() + std::ptrdiff_t(rows.size()),
                      tiled.end() - 1, tiled.end());
        tiled.insert(tiled.end(), points.begin(), points.end());
        Candidate order = poly::nest(tiled, body);
        Cost cost = price({order}, group.members, least);
        if (cost.cycles < least)
          best = {{std::move(order)},
                  least = cost.cycles,
                  cost.bottleneck.kind,
                  true};
      }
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
    Partitions forks = findForks(group);
    std::vector<Row> rows;
    attempt([&] { rows = finder.findRows(group); });

    uint64_t start = spent;
    for (size_t k = 0; k < forks.size() && (spent < end || spent == start); ++k)
      arrangeApart(group, forks[k],
                   shareOf(end, forks.size() - k + !rows.empty()), offers);
    for (size_t k = 0; k < rows.size() && (spent < end || spent == start); ++k)
      arrangeInside(group, rows[k], shareOf(end, rows.size() - k), offers);
    // Skewing costs idle or short rows, so it is for what nothing else cures.
    std::optional<Row> wavefront;
    if (group.countOpenLevels() == 2 &&
        (offers.empty() ||
         offers.front().bottleneck == Bottleneck::Kind::Recurrence))
      attempt([&] {
        wavefront = hasOnlyCarriers(group, rows) ? finder.findWavefront(group)
                                                 : std::nullopt;
      });
    if (wavefront)
      arrangeInside(group, *wavefront, spent, offers);
    // A dead end is work too.
    spent += spent == start;
    return offers;
  }

  void arrangeInside(const Group &group, const Row &row, uint64_t end,
                     Offers &offers) {
    if (hoistsDirectedLoop(group, row))
      return;
    std::optional<Group> inside;
    attempt([&] { inside = finder.enter(group, row); });
    if (!inside)
      return;
    outerRows.push_back(row);
    for (Offer &offer : arrange(*inside, end)) {
      offer.orders = {{row, std::exchange(offer.orders, {})}};
      keep(std::move(offer), offers);
    }
    outerRows.pop_back();
  }

  /// A directive was written for the innermost loop, so for an HLS tool that
  /// loop stays there.
  bool hoistsDirectedLoop(const Group &group, const Row &row) const {
    return request.machine.kind == Machine::Kind::Hls &&
           std::any_of(row.begin(), row.end(), [&](const auto &entry) {
             const LoopPath &path = finder.getPath(entry.first);
             const std::vector<unsigned> &sources = path.back()->loop.sources;
             return group.openLevels[entry.first].size() > 1 &&
                    !sources.empty() && scop.unrollFactors.count(sources[0]) &&
                    entry.second.usesLoop(scop.enclosing.size() + path.size() -
                                          1);
           });
  }

  /// Whether inside each of `rows` a statement still depends on itself.
  bool hasOnlyCarriers(const Group &group, const std::vector<Row> &rows) const {
    return std::all_of(rows.begin(), rows.end(), [&](const Row &row) {
      Group inside = finder.enter(group, row);
      return std::any_of(
          inside.edges.begin(), inside.edges.end(),
          [](const Group::Edge &edge) { return edge.source >= edge.sink; });
    });
  }

  /// The ways to part `group` into siblings. Where those stay apart, finer ones
  /// than the input's may each take an order of their own.
  Partitions findForks(const Group &group) const {
    if (outerRows.empty())
      return {};
    Partitions all = {findSiblings(group)}, forks;
    if (request.keepsForks)
      for (std::vector<StatementSet> &parts : findPartitions(group))
        all.push_back(std::move(parts));
    for (std::vector<StatementSet> &parts : all)
      if (parts.size() > 1 &&
          std::find(forks.begin(), forks.end(), parts) == forks.end())
        forks.push_back(std::move(parts));
    return forks;
  }

  void arrangeApart(const Group &group,
                    const std::vector<StatementSet> &siblings, uint64_t end,
                    Offers &offers) {
    std::vector<Offers> choices;
    unsigned numForkedBefore = std::exchange(numForked, outerRows.size());
    for (size_t k = 0; k < siblings.size(); ++k) {
      Group own = group.select(siblings[k]);
      if (own.countOpenLevels() > 0)
        choices.push_back(
            arrangeInTiles(own, shareOf(end, siblings.size() - k + 1)));
      else if (std::optional<Candidates> body = sortStatements(own))
        choices.push_back({{std::move(*body), 0}});
      if (choices.size() == k || choices.back().empty())
        break;
    }
    numForked = numForkedBefore;
    if (choices.size() < siblings.size() || choices.back().empty())
      return;
    // The best of each, and then the second best of one at a time.
    for (size_t varied = choices.size() + 1; varied-- > 0;) {
      if (varied < choices.size() &&
          (choices[varied].size() < 2 || spent > end || request.keepsForks))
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
    Cost cost{kUnaffordable};
    attempt([&] { cost = price(body, members, toBeat); });
    if (cost.cycles >= toBeat)
      return;
    if (members == nest)
      toBeat = cost.cycles;
    keep({std::move(body), cost.cycles, cost.bottleneck.kind}, offers);
  }

  Cost price(const Candidates &body, const StatementSet &members,
             double cutoff) {
    std::vector<Row> rows(outerRows.size());
    for (size_t level = 0; level < rows.size(); ++level)
      for (const auto &[statement, value] : outerRows[level])
        if (members[statement])
          rows[level][statement] = value;
    uint64_t before = pricer.getWork();
    spent += 1 + members.count() / kStatementsPerCandidate;
    Cost cost =
        pricer.price(poly::nest(rows, body), members, nest, numForked, cutoff);
    spent += (pricer.getWork() - before) / kWorkPerCandidate;
    return cost;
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
  CandidatePricer &pricer;
  Group whole;
  /// In candidates.
  uint64_t budget, spent = 0;
  bool hasGivenUp = false;
  bool mayTile = request.keepsForks && !request.machine.caches.empty() &&
                 request.tileSizes.empty();

  /// The nest that is being arranged, and the cycles of its best order so far.
  StatementSet nest;
  double toBeat = kUnaffordable;
  std::vector<Row> outerRows;
  /// How many of those are around siblings.
  unsigned numForked = 0;
};

} // namespace

SearchResult poly::searchSchedule(IslContext &isl, const Node &root,
                                  const Request &request,
                                  CandidatePricer &pricer,
                                  Dependences &dependences) {
  const std::vector<StatementBody> &bodies = dependences.getScop().bodies;
  // Its loops would run where the input's do not, however often that is.
  if (request.keepsForks && hasDataTest(dependences.getScop().root))
    throw Refusal("data decide which of its loops run");
  if (bodies.size() > kMaxSearchedStatements)
    throw Refusal("the nest has more than " +
                  std::to_string(kMaxSearchedStatements) +
                  " statements, which is the limit for schedule=pipeline");
  if (bodies.empty() || std::any_of(bodies.begin(), bodies.end(),
                                    std::mem_fn(&StatementBody::isConvergent)))
    return {};
  return Searcher(isl, root, request, pricer, dependences).run();
}

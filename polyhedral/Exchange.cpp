#include "polyhedral/Exchange.h"

#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ReadSchedule.h"
#include "polyhedral/Stages/AbsorbIfs.h"

#include <map>
#include <sstream>

using namespace polyperfect;
using namespace polyperfect::poly;

template <typename Object>
static std::string toText(const Object &object) {
  std::ostringstream text;
  text << object;
  return text.str();
}

static IslScop toIslScop(const IslContext &isl, const Scop &scop) {
  Node root = scop.root;
  absorbIfs(root);
  return {isl, scop, std::move(root)};
}

ScopText poly::printScop(const Scop &input, uint64_t maxOperations) try {
  IslContext isl(maxOperations);
  ScopText text;
  runStep(isl, "the dependences", [&] {
    IslScop scop = toIslScop(isl, input);
    text = {toText(scop.getContext()),
            toText(scop.getDomain()),
            toText(scop.getSchedule()),
            toText(scop.getAccesses(&Access::reads)),
            toText(scop.getAccesses(&Access::writes)),
            toText(scop.getDependenceMap())};
  });
  return text;
} catch (const Overflow &overflow) {
  throw Refusal(overflow.what());
}

/// A user's tool may have printed the same object in another way. And less may
/// have been known of the sizes than `context` says.
template <typename Object, typename Matches>
static bool describes(IslContext &isl, const std::string &text,
                      const Object &object, const isl::set &context,
                      Object (*parse)(IslContext &, std::string),
                      Matches matches) try {
  return text.empty() || text == toText(object) ||
         matches(parse(isl, text).intersect_params(context),
                 object.intersect_params(context));
} catch (const BadTree &) {
  return false;
}

static std::string nameOfArray(const isl::map &accesses) {
  const char *name = isl_map_get_tuple_name(accesses.get(), isl_dim_out);
  return name ? name : "";
}

/// `{ Statement[i] -> Array[cell] }`, without the cells of the arrays that have
/// another rank in `other`.
static isl::union_map forgetOtherRanks(const IslContext &isl,
                                       const isl::union_map &accesses,
                                       const isl::union_map &other) {
  std::map<std::string, unsigned> ranks;
  other.foreach_map([&](const isl::map &map) {
    ranks[nameOfArray(map)] = map.range_tuple_dim();
  });
  isl::union_map kept = isl::union_map::empty(isl.get());
  accesses.foreach_map([&](isl::map map) {
    std::string name = nameOfArray(map);
    unsigned rank = map.range_tuple_dim();
    if (ranks.count(name) > 0 && ranks[name] != rank)
      map = isl.manage(isl_map_set_tuple_name(
          isl_map_project_out(map.release(), isl_dim_out, 0, rank), isl_dim_out,
          name.c_str()));
    kept = kept.unite(map);
  });
  return kept;
}

/// Of the statements that may touch any buffer.
static unsigned countOpaque(const isl::union_map &accesses) {
  unsigned count = 0;
  accesses.foreach_map(
      [&](const isl::map &map) { count += nameOfArray(map) == "Memory"; });
  return count;
}

static std::optional<std::string>
findStaleMember(IslContext &isl, const IslScop &scop, const ScopText &given) {
  const isl::set &context = scop.getContext();
  if (!describes(isl, given.domain, scop.getDomain(), context, parseUnionSet,
                 [](const auto &a, const auto &b) { return a.is_equal(b); }))
    return "domain";
  // Another release may know more of a subscript or less, and so may a pass
  // that cannot see the callees. Legality does not rest on these.
  auto areAlike = [&](const isl::union_map &a, const isl::union_map &b) {
    isl::union_map first = forgetOtherRanks(isl, a, b),
                   second = forgetOtherRanks(isl, b, a);
    return countOpaque(a) != countOpaque(b) || first.is_subset(second) ||
           second.is_subset(first);
  };
  if (!describes(isl, given.reads, scop.getAccesses(&Access::reads), context,
                 parseMap, areAlike))
    return "reads";
  if (!describes(isl, given.writes, scop.getAccesses(&Access::writes), context,
                 parseMap, areAlike))
    return "writes";
  return std::nullopt;
}

static void judge(IslContext &isl, const Scop &input, const ScopText &given,
                  bool wantsLegalSizes, ScheduleVerdict &verdict) {
  std::optional<IslScop> scop;
  runStep(isl, "the scop", [&] {
    scop.emplace(toIslScop(isl, input));
    verdict.staleMember = findStaleMember(isl, *scop, given);
    verdict.context = toText(scop->getContext());
    verdict.isOriginal = given.schedule == toText(scop->getSchedule());
  });
  if (verdict.isOriginal || verdict.staleMember == "domain")
    return;
  isl::schedule tree;
  runStep(isl, "reading the schedule",
          [&] { tree = readSchedule(isl, given.schedule, *scop); });
  runStep(isl, "the dependences", [&] { scop->getDependences(); });
  runStep(isl, "checking the schedule",
          [&] { verdict.violation = findViolation(*scop, tree); });
  if (!verdict.violation || !wantsLegalSizes)
    return;
  isl.renewQuota();
  isl.withinBudget([&] {
    std::vector<Dependence> broken = findBroken(*scop, tree);
    isl::set sizes = findLegalSizes(*scop, broken);
    verdict.isNeverLegal = sizes.is_empty();
    verdict.legalSizes = toText(sizes);
    for (const auto &[kind, source, sink, storage, pairs] : broken)
      verdict.broken.push_back(
          {kind, source, sink, storage, toText(coalesced(pairs))});
  });
}

ScheduleVerdict poly::judgeSchedule(const Scop &scop, const ScopText &given,
                                    uint64_t maxOperations,
                                    bool wantsLegalSizes) {
  IslContext isl(maxOperations);
  ScheduleVerdict verdict;
  try {
    judge(isl, scop, given, wantsLegalSizes, verdict);
  } catch (const BadTree &error) {
    verdict.fault = error.what();
    if (error.line != 0)
      *verdict.fault += ", in its line " + std::to_string(error.line);
  } catch (const Refusal &refusal) {
    verdict.fault = refusal.what();
  } catch (const Overflow &overflow) {
    verdict.fault = overflow.what();
  }
  return verdict;
}

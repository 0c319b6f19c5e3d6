#include "polyhedral/Cost/ScratchSize.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Cost/Cost.h"

#include <algorithm>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

double poly::countScratchBytes(const Expansion &array, const Scop &scop) {
  double bytes = scop.storages[array.storage].bytes;
  for (const Expansion::Dimension &dimension : array.dimensions)
    if (dimension.size.isConstant())
      bytes *= double(dimension.size.constant());
  return bytes;
}

double poly::countScratchBytes(const std::vector<Expansion> &arrays,
                               const Scop &scop) {
  double bytes = 0;
  for (const Expansion &array : arrays)
    bytes += countScratchBytes(array, scop);
  return bytes;
}

namespace {

/// Looks for an access that spreads as far as the extents of one array.
class DataSearch {
public:
  DataSearch(const Expansion &array, const Scop &scop,
             const Parameters &parameters)
      : scop(scop), parameters(parameters), loops(scop.enclosing) {
    for (const Expansion::Dimension &dimension : array.dimensions)
      if (!growsOnlyWith(dimension.size, {}))
        extents.push_back(dimension.size);
  }

  bool findsUnder(const Node &node) {
    if (extents.empty())
      return true;
    if (node.kind == Node::Kind::Statement) {
      const auto &all = scop.bodies[node.statement.id].accesses;
      return std::any_of(all.begin(), all.end(),
                         [&](const Access &access) { return covers(access); });
    }
    if (node.isLoop())
      loops.push_back(node.loop);
    bool isFound =
        std::any_of(node.children.begin(), node.children.end(),
                    [&](const Node &child) { return findsUnder(child); });
    if (node.isLoop())
      loops.pop_back();
    return isFound;
  }

private:
  using Symbols = std::set<int64_t>;

  bool growsOnlyWith(const Expr &size, const Symbols &symbols) const {
    auto isBounded = [&](const Expr &part) {
      return growsOnlyWith(part, symbols);
    };
    return std::all_of(
        size.terms().begin(), size.terms().end(), [&](const Expr::Term &term) {
          if (term.dividend)
            return term.kind == Expr::Kind::Mod || isBounded(*term.dividend);
          const auto *derived = parameters.getDefinition(term.number);
          if (!derived)
            return symbols.count(term.number) > 0;
          const std::vector<Expr> &all = derived->operands;
          return derived->isMaximum == (term.coefficient > 0)
                     ? std::all_of(all.begin(), all.end(), isBounded)
                     : std::any_of(all.begin(), all.end(), isBounded);
        });
  }

  /// The symbols in the limits of the range of `subscript`; none if that has a
  /// constant limit.
  Symbols findSpread(const Expr &subscript) const {
    Symbols symbols;
    for (const Expr &highest : upperLimits(subscript, loops))
      for (const Expr &negatedLowest : upperLimits(-subscript, loops)) {
        Expr range = highest + negatedLowest;
        if (growsOnlyWith(range, {}))
          return {};
        range.forEachVariable(
            [&](const Expr::Term &term) { symbols.insert(term.number); });
      }
    return symbols;
  }

  /// Gives each extent the narrowest subscript that will do.
  bool covers(const Access &access) const {
    std::vector<Symbols> spreads;
    for (const std::optional<Expr> &subscript : access.subscripts)
      // A scalar that a new order has expanded may use that order's loops.
      if (subscript && subscript->depth() <= loops.size())
        spreads.push_back(findSpread(*subscript));
    std::sort(spreads.begin(), spreads.end(), [](auto &a, auto &b) {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    });
    for (const Expr &extent : extents) {
      auto match = std::find_if(spreads.begin(), spreads.end(), [&](auto &own) {
        return growsOnlyWith(extent, own);
      });
      if (match == spreads.end())
        return false;
      spreads.erase(match);
    }
    return true;
  }

  const Scop &scop;
  const Parameters &parameters;
  Loops loops;
  std::vector<Expr> extents;
};

} // namespace

bool poly::outgrowsData(const Expansion &array, const Scop &scop,
                        const Parameters &parameters) try {
  return !DataSearch(array, scop, parameters).findsUnder(scop.root);
} catch (const Overflow &) {
  return true;
}

bool poly::isAffordable(const std::vector<Expansion> &arrays, const Scop &scop,
                        const Parameters &parameters, const Request &request) {
  return countScratchBytes(arrays, scop) <= double(request.maxScratchBytes) &&
         std::none_of(arrays.begin(), arrays.end(), [&](const auto &array) {
           // HLS tools take only arrays of a fixed size.
           return request.machine.kind == Machine::Kind::Hls
                      ? !std::all_of(array.dimensions.begin(),
                                     array.dimensions.end(),
                                     [](const auto &one) {
                                       return one.size.isConstant();
                                     })
                      : outgrowsData(array, scop, parameters);
         });
}

void poly::checkScratchLimit(const std::vector<Expansion> &arrays,
                             const Scop &scop, const Request &request) {
  if (double bytes = countScratchBytes(arrays, scop);
      bytes > double(request.maxScratchBytes))
    throw Refusal("the schedule needs " + formatCount(bytes) +
                  " bytes of scratch, and max-scratch-bytes is " +
                  std::to_string(request.maxScratchBytes));
}

std::optional<std::string> poly::explainScratch(const Scratch &array,
                                                const Scop &scop,
                                                const Parameters &parameters,
                                                const Request &request) {
  if (array.bytesRefused)
    return "scratch of " + formatCount(*array.bytesRefused) +
           " bytes would exceed max-scratch-bytes=" +
           std::to_string(request.maxScratchBytes) +
           ", so the iterations of outer loops share it";
  if (array.wouldOutgrowData)
    return "scratch for each iteration would outgrow the data, so the "
           "iterations of outer loops share it";
  if (!outgrowsData(array, scop, parameters))
    return std::nullopt;
  return "scratch memory outgrows the data: no buffer of the nest is known to "
         "grow with the symbols as fast as it does";
}

#include "polyhedral/Assumption.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Schedule/IslText.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyperfect/Options.h"

#include <algorithm>
#include <charconv>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;
using Names = std::vector<std::string>;

static const std::string kEachSize = "all";

static std::string quoteAssumption(std::string_view text) {
  return "the assumption '" + std::string(text) + "'";
}

static std::string joinNames(const Names &names) {
  std::string list;
  for (const std::string &name : names)
    list += (list.empty() ? "" : ", ") + name;
  return list;
}

/// `{ : text }`, with `names` as its parameters, in that order.
static isl::set parseCondition(IslContext &isl, const std::string &text,
                               const Names &names) {
  std::string parameters = "[" + joinNames(names) + "] -> ";
  isl::space space = parseSet(isl, parameters + "{ : }").space();
  isl::set set = parseSet(isl, text.find('{') == std::string::npos
                                   ? parameters + "{ : (" + text + "\n) }"
                                   : text);
  set = isl.manage(isl_set_align_params(set.release(), space.copy()));
  if (!set.space().is_equal(space))
    throw BadTree("it is no set of sizes");
  return set;
}

/// Over `all` and the `named` sizes, in that order.
static Condition readOnce(std::string_view text, const Names &named,
                          const Names &others) {
  Names names = {kEachSize};
  for (const Names *part : {&named, &others})
    names.insert(names.end(), part->begin(), part->end());
  IslContext isl(kDefaultMaxOperations);
  Condition condition;
  if (!isl.withinBudget([&] {
        isl::set set = parseCondition(isl, std::string(text), names);
        condition = toCondition(isl, isl.manage(isl_set_project_out(
                                         set.release(), isl_dim_param,
                                         1 + named.size(), others.size())));
      }))
    throw BadAssumption(quoteAssumption(text) + " is too intricate for isl");
  return condition;
}

static void requireSatisfiable(const Condition &condition, unsigned numSizes,
                               const std::string &subject) try {
  Parameters parameters(numSizes);
  Prover prover({}, parameters, kDefaultMaxOperations);
  bool isEmpty = false;
  prover.getIsl().withinBudget([&] { isEmpty = prover.isEmpty(condition); });
  if (isEmpty)
    throw BadAssumption("no sizes satisfy " + subject);
} catch (const Overflow &) {
  return; // It is not known to be empty.
}

Condition poly::readAssumption(std::string_view text, const Names &sizes,
                               const Names &others) try {
  if (text.size() > kMaxAssumptionBytes)
    throw BadAssumption("an assumption may have " +
                        std::to_string(kMaxAssumptionBytes) + " characters");
  std::set<std::string_view> words = findWords(text);
  Names named;
  std::vector<Expr> values = {0};
  for (unsigned k = 0; k < sizes.size(); ++k)
    if (words.count(sizes[k]) && sizes[k] != kEachSize) {
      named.push_back(sizes[k]);
      values.push_back(Expr::parameter(k));
    }
  Condition once = readOnce(text, named, others), whole;
  if (once.isNever())
    whole = once;
  for (unsigned k = 0; k < sizes.size(); ++k) {
    values[0] = Expr::parameter(k);
    whole.add(once.rewrite([&](const Expr &expr) {
      return expr.rewrite(
          [&](Expr::Kind, unsigned own) { return values[own]; });
    }));
  }
  requireSatisfiable(whole, sizes.size(), quoteAssumption(text));
  return whole;
} catch (const BadTree &) {
  throw BadAssumption("cannot read " + quoteAssumption(text) +
                      "; expected an affine condition in isl's syntax, over " +
                      (sizes.empty() ? "arg0, arg1..." : joinNames(sizes)) +
                      " and all");
} catch (const Overflow &overflow) {
  throw BadAssumption("cannot read " + quoteAssumption(text) + ": " +
                      overflow.what());
}

std::string poly::nameArgument(unsigned position) {
  return "arg" + std::to_string(position);
}

std::vector<unsigned> poly::findNamedArguments(std::string_view text) {
  std::vector<unsigned> positions;
  for (std::string_view word : findWords(text)) {
    unsigned position = 0;
    if (word.size() > 3)
      std::from_chars(word.data() + 3, word.data() + word.size(), position);
    if (word == nameArgument(position))
      positions.push_back(position);
  }
  std::sort(positions.begin(), positions.end());
  return positions;
}

Condition poly::liesWithin(const Expr &expr, const Interval &range) {
  Condition condition;
  if (range.least > -INT64_MAX)
    condition.add(atLeast(expr, int64_t(range.least)));
  if (range.greatest < INT64_MAX)
    condition.add(atMost(expr, int64_t(range.greatest)));
  return condition;
}

Condition poly::readArgumentAssumption(
    const Names &texts, const std::vector<std::optional<Interval>> &ranges) {
  Names sizes;
  std::vector<Expr> arguments;
  Condition fits, whole;
  for (unsigned k = 0; k < ranges.size(); ++k)
    if (ranges[k]) {
      sizes.push_back(nameArgument(k));
      arguments.push_back(Expr::parameter(k));
      fits.add(liesWithin(arguments.back(), *ranges[k]));
    }
  std::string subject;
  for (const std::string &text : texts) {
    if (text.empty())
      continue;
    Names others;
    for (unsigned k : findNamedArguments(text))
      if (k >= ranges.size() || !ranges[k])
        others.push_back(nameArgument(k));
    whole.add(
        readAssumption(text, sizes, others).rewrite([&](const Expr &expr) {
          return expr.rewrite(
              [&](Expr::Kind, unsigned k) { return arguments[k]; });
        }));
    subject += (subject.empty() ? "" : " and ") + quoteAssumption(text);
  }
  requireSatisfiable(whole & fits, ranges.size(),
                     subject + " in the types of this function's arguments");
  return whole;
}

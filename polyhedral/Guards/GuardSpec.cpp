#include "polyhedral/Guards/GuardSpec.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

std::vector<unsigned> GuardSpec::listParameters() const {
  std::set<unsigned> used;
  for (const Condition *condition : {&hull, &required, &allowed})
    condition->forEachVariable([&](const Expr::Term &variable) {
      if (variable.kind == Expr::Kind::Parameter)
        used.insert(variable.number);
    });
  return {used.begin(), used.end()};
}

static void appendItem(std::string &list, const std::string &item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

std::string GuardSpec::printSet(const Condition &condition) const {
  std::string parameters, counters;
  for (unsigned position : listParameters())
    appendItem(parameters, Expr::parameter(position).str());
  for (const Expr &counter : loopCounters(numLoops))
    appendItem(counters, counter.str());
  return (parameters.empty() ? "" : "[" + parameters + "] -> ") + "{ [" +
         counters + "] : " + condition.str() + " }";
}

/// FNV-1a, since files keep it and `std::hash` differs between libraries.
static std::string hashText(const std::string &text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (char byte : text)
    hash = (hash ^ uint8_t(byte)) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4)
    digits += "0123456789abcdef"[(hash >> shift) & 15];
  return digits;
}

std::string GuardSpec::computeId() const {
  return hashText(printSet(hull) + ";" + required.str() + ";" + allowed.str());
}

ProblemShape::ProblemShape(const std::string &hull, const std::string &must,
                           const std::string &may) {
  std::string text = hull + ";" + must + ";" + may, shape;
  std::map<unsigned, size_t> positions;
  for (const char *next = text.data(), *end = next + text.size();
       next != end;) {
    shape += *next++;
    unsigned number = 0;
    if (shape.back() != 'p')
      continue;
    next = std::from_chars(next, end, number).ptr;
    auto [entry, isNew] = positions.try_emplace(number, parameters.size());
    if (isNew)
      parameters.push_back(number);
    shape += std::to_string(entry->second);
  }
  hash = hashText(shape);
}

ProblemShape GuardSpec::findShape() const {
  return {printSet(hull), printSet(hull & required), printSet(hull & allowed)};
}

static std::string printPoint(Witness point, const GuardSpec &spec) {
  std::string text;
  point.loops.resize(spec.numLoops);
  for (unsigned level = 0; level < spec.numLoops; ++level)
    appendItem(text, Expr::loop(level).str() + " = " +
                         std::to_string(point.loops[level]));
  for (unsigned position : spec.listParameters()) {
    point.parameters.resize(
        std::max<size_t>(point.parameters.size(), position + 1));
    appendItem(text, Expr::parameter(position).str() + " = " +
                         std::to_string(point.parameters[position]));
  }
  return text;
}

Counterexample poly::findCounterexample(const Condition &guard,
                                        const GuardSpec &spec, Prover &prover,
                                        const Condition &within) {
  Counterexample found;
  for (bool isMissing : {true, false}) {
    Condition given = spec.hull & within & (isMissing ? spec.required : guard);
    for (const Clause &clause : (isMissing ? guard : spec.allowed).clauses()) {
      if (given.contains(clause))
        continue;
      Witness point = prover.findPoint(given & !clause);
      if (point.feasibility == Feasibility::Feasible)
        return {std::move(point), isMissing};
      if (point.feasibility == Feasibility::Unknown)
        found.point = std::move(point);
    }
  }
  return found;
}

std::optional<std::string>
poly::findFault(const Condition &guard, const GuardSpec &spec, Prover &prover) {
  std::vector<unsigned> parameters = spec.listParameters();
  std::optional<std::string> fault;
  guard.forEachVariable([&](const Expr::Term &variable) {
    if (variable.kind == Expr::Kind::Loop
            ? variable.number >= spec.numLoops
            : !std::binary_search(parameters.begin(), parameters.end(),
                                  variable.number))
      fault =
          "it uses " +
          Expr(Expr::Term{variable.kind, variable.number, nullptr, 1}).str() +
          ", which the problem does not have";
  });
  if (fault)
    return fault;

  auto [point, isMissing] = findCounterexample(guard, spec, prover);
  if (point.feasibility == Feasibility::Empty)
    return std::nullopt;
  if (point.feasibility == Feasibility::Unknown)
    return "it is too hard to check";
  return isMissing ? "it is false at " + printPoint(point, spec) +
                         ", where the statement must run"
                   : "it is true at " + printPoint(point, spec) +
                         ", where the statement must not run";
}

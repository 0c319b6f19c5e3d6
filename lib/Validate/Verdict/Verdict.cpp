#include "Validate/Verdict/Verdict.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;

StringRef polyperfect::getName(Answer answer) {
  if (answer == Answer::Unknown)
    return "unknown";
  return answer == Answer::Proved ? "proved" : "refuted";
}

Verdict polyperfect::blameValidator(const std::exception &error,
                                    Location before,
                                    std::optional<Location> after) {
  Verdict verdict{Answer::Unknown,
                  std::string("internal error: ") + error.what(), before,
                  after};
  verdict.isInternalError = true;
  return verdict;
}

bool polyperfect::addBound(std::vector<ArgumentBound> &bounds,
                           const ArgumentBound &bound) {
  if (bound.least == INT64_MIN && bound.most == INT64_MAX)
    return false;
  auto getKey = [](const ArgumentBound &each) {
    return std::pair(each.position, each.dimension);
  };
  auto same = llvm::partition_point(bounds, [&](const ArgumentBound &each) {
    return getKey(each) < getKey(bound);
  });
  if (same == bounds.end() || getKey(*same) != getKey(bound))
    same = bounds.insert(same, {bound.position, bound.dimension});
  bool isTighter = bound.least > same->least || bound.most < same->most;
  same->least = std::max(same->least, bound.least);
  same->most = std::min(same->most, bound.most);
  return isTighter;
}

std::string polyperfect::toString(const ArgumentBound &bound) {
  std::string text = "%arg" + std::to_string(bound.position);
  if (bound.dimension)
    text = "dim(" + text + ", " + std::to_string(*bound.dimension) + ")";
  if (bound.most == INT64_MAX)
    return text + " >= " + std::to_string(bound.least);
  if (bound.least != INT64_MIN)
    text = std::to_string(bound.least) + " <= " + text;
  return text + " <= " + std::to_string(bound.most);
}

static std::string spellBounds(ArrayRef<ArgumentBound> bounds) {
  auto spell = [](const ArgumentBound &bound) { return toString(bound); };
  return llvm::join(llvm::map_range(bounds, spell), " and ");
}

static std::string explainProof(const Verdict &verdict) {
  SmallVector<std::string> parts;
  if (!verdict.bounds.empty())
    parts.push_back("if " + spellBounds(verdict.bounds));
  if (!verdict.assumption.empty())
    parts.push_back("assuming " + verdict.assumption);
  return llvm::join(parts, ", ");
}

static std::string spellInputs(const Counterexample &example) {
  SmallVector<std::string> inputs;
  for (auto [position, value] : example.arguments)
    inputs.push_back("%arg" + std::to_string(position) + " = " +
                     std::to_string(value));
  if (example.dynamicExtent)
    inputs.push_back("dynamic dimensions of " +
                     std::to_string(*example.dynamicExtent));
  if (example.overlapping)
    inputs.push_back("overlapping memref arguments");
  if (example.meddling)
    inputs.push_back("calls that read and write the caller's memory");
  if (example.backwards)
    inputs.push_back("parallel loops run backwards");
  return inputs.empty() ? "" : ", with " + llvm::join(inputs, ", ");
}

std::string polyperfect::explain(const Verdict &verdict) {
  if (verdict.answer == Answer::Proved)
    return explainProof(verdict);
  std::string text = verdict.reason;
  if (verdict.counterexample)
    text += spellInputs(*verdict.counterexample);
  if (const auto &proved = verdict.provedSizes) {
    text += "; proved if " + proved->condition;
    if (!proved->bounds.empty())
      text += ", within " + spellBounds(proved->bounds);
  }
  return text;
}

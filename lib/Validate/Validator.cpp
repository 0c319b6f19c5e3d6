#include "Validate/Validator.h"

#include "Validate/Refutation.h"

using namespace mlir;
using namespace polyperfect;

StringRef polyperfect::getName(Answer answer) {
  if (answer == Answer::Unknown)
    return "unknown";
  return answer == Answer::Proved ? "proved" : "refuted";
}

std::string polyperfect::explain(const Verdict &verdict) {
  if (!verdict.counterexample)
    return verdict.reason;
  const Counterexample &example = *verdict.counterexample;
  SmallVector<std::string> inputs;
  for (auto [position, value] : example.arguments)
    inputs.push_back("%arg" + std::to_string(position) + " = " +
                     std::to_string(value));
  if (example.dynamicExtent)
    inputs.push_back("dynamic dimensions of " +
                     std::to_string(*example.dynamicExtent));
  if (example.overlapping)
    inputs.push_back("overlapping memref arguments");
  if (inputs.empty())
    return verdict.reason;
  return verdict.reason + ", with " + llvm::join(inputs, ", ");
}

Verdict polyperfect::validateFunction(FunctionOpInterface before,
                                      FunctionOpInterface after,
                                      const ValidationOptions &options) {
  Verdict verdict;
  verdict.reason = "no run shows a difference";
  return validate::refute(before, after, {}, options).value_or(verdict);
}

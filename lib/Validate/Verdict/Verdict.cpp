#include "Validate/Verdict/Verdict.h"

#include "llvm/ADT/StringExtras.h"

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
  if (example.meddling)
    inputs.push_back("calls that read and write the caller's memory");
  if (inputs.empty())
    return verdict.reason;
  return verdict.reason + ", with " + llvm::join(inputs, ", ");
}

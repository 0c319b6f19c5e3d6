#include "Validate/Validator.h"

#include "Validate/Interpret/Refutation.h"
#include "Validate/Prove/Proof.h"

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

Verdict polyperfect::validateFunction(FunctionOpInterface before,
                                      FunctionOpInterface after,
                                      const ValidationOptions &options) {
  // An attribute such as `llvm.noalias` adds a way to be undefined.
  if (before.getFunctionType() != after.getFunctionType() ||
      before.getAllArgAttrs() != after.getAllArgAttrs() ||
      before.getAllResultAttrs() != after.getAllResultAttrs() ||
      before.getFunctionBody().getArgumentTypes() !=
          after.getFunctionBody().getArgumentTypes())
    return {Answer::Unknown, "the signatures differ", before.getLoc(),
            after.getLoc(), std::nullopt};
  validate::ProofResult proof = validate::prove(before, after, options);
  if (proof.verdict.answer == Answer::Proved)
    return proof.verdict;
  return validate::refute(before, after, proof.suspect, options)
      .value_or(proof.verdict);
}

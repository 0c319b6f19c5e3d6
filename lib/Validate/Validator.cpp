#include "Validate/Validator.h"

#include "Validate/Interpret/Refutation.h"
#include "Validate/Prove/Proof.h"

using namespace mlir;
using namespace polyperfect;

std::optional<std::string>
polyperfect::findDifferingAttribute(Operation *before, Operation *after) {
  for (auto [one, other] : {std::pair(before, after), {after, before}})
    for (NamedAttribute entry : one->getAttrDictionary())
      if (!entry.getName().strref().starts_with("polyperfect.") &&
          other->getAttr(entry.getName()) != entry.getValue())
        return entry.getName().str();
  return std::nullopt;
}

static std::optional<std::string> compareHeads(FunctionOpInterface before,
                                               FunctionOpInterface after) {
  // An attribute such as `llvm.noalias` adds a way to be undefined.
  if (before->getName() != after->getName() ||
      before.getFunctionType() != after.getFunctionType() ||
      before.getAllArgAttrs() != after.getAllArgAttrs() ||
      before.getAllResultAttrs() != after.getAllResultAttrs() ||
      before.getFunctionBody().getArgumentTypes() !=
          after.getFunctionBody().getArgumentTypes())
    return "the signatures differ";
  if (std::optional<std::string> name = findDifferingAttribute(before, after))
    return "the functions differ in the attribute '" + *name + "'";
  return std::nullopt;
}

Verdict polyperfect::validateFunction(FunctionOpInterface before,
                                      FunctionOpInterface after,
                                      const ValidationOptions &options) {
  if (std::optional<std::string> reason = compareHeads(before, after))
    return {Answer::Unknown, *reason, before.getLoc(), after.getLoc()};
  try {
    validate::ProofResult proof = validate::prove(before, after, options);
    if (proof.verdict.answer == Answer::Proved)
      return proof.verdict;
    return validate::refute(before, after, proof.suspect, options)
        .value_or(proof.verdict);
  } catch (const std::exception &error) {
    return blameValidator(error, before.getLoc(), after.getLoc());
  }
}

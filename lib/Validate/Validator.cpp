#include "Validate/Validator.h"

#include "Validate/Interpret/Refutation.h"
#include "Validate/Normalize/Normalize.h"
#include "Validate/Prove/Proof.h"
#include "Validate/ProvedSizes.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Whether `entry` only says that a function runs on the host of an
/// accelerator.
static bool isPlacement(Operation *op, NamedAttribute entry) {
  return isa<FunctionOpInterface>(op) && entry.getName() == "accelerator" &&
         entry.getValue() == StringAttr::get(op->getContext(), "host");
}

std::optional<std::string>
polyperfect::findDifferingAttribute(Operation *before, Operation *after) {
  for (auto [one, other] : {std::pair(before, after), {after, before}})
    for (NamedAttribute entry : one->getAttrDictionary())
      if (!entry.getName().strref().starts_with("polyperfect.") &&
          other->getAttr(entry.getName()) != entry.getValue() &&
          !isPlacement(one, entry))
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

/// A proof that needs no assumption gets one part in so many of the budget, if
/// there is one that does.
static constexpr uint64_t kOperationsPerRetry = 8;

/// The first proof for one of `spellings`, or else the likeliest obstacle.
static ProofResult proveAny(ArrayRef<Spelling> spellings,
                            const ValidationOptions &options) {
  std::optional<ProofResult> failure;
  for (const Spelling &spelling : spellings) {
    ProofResult result = prove(spelling.before, spelling.after, options);
    if (result.verdict.answer == Answer::Proved)
      return result;
    if (!failure && !spelling.isLongShot)
      failure = std::move(result);
  }
  return failure.value_or(ProofResult());
}

/// Names the assumption, unless a proof can do without it.
static Verdict nameAssumption(Verdict proof, ArrayRef<Spelling> spellings,
                              ValidationOptions options) {
  if (options.sizes.empty())
    return proof;
  options.sizes.clear();
  options.maxOperations = (options.maxOperations / kOperationsPerRetry) + 1;
  if (Verdict plain = proveAny(spellings, options).verdict;
      plain.answer == Answer::Proved && plain.bounds.empty())
    return plain;
  proof.assumption = options.assumption;
  return proof;
}

static Verdict decide(FunctionOpInterface before, FunctionOpInterface after,
                      const ValidationOptions &options) {
  if (areIdentical(before, after))
    return {Answer::Proved};
  std::vector<Spelling> spellings = findSpellings(before, after, options);
  // The last spelling is the least promising, so a refutation goes before it.
  ArrayRef<Spelling> all = spellings, first = all.drop_back(all.size() > 1),
                     last = all.drop_front(first.size());
  ProofResult failure = proveAny(first, options);
  if (failure.verdict.answer == Answer::Proved)
    return nameAssumption(failure.verdict, first, options);

  std::optional<Verdict> verdict =
      refute(before, after, failure.suspect, options);
  if (!verdict) {
    if (Verdict proof = proveAny(last, options).verdict;
        proof.answer == Answer::Proved)
      return nameAssumption(proof, last, options);
    // Under an assumption, more arithmetic is read, which may get in the way.
    if (!options.sizes.empty() && !failure.isOverBudget) {
      ValidationOptions unassuming = options;
      unassuming.sizes.clear();
      if (Verdict proof = proveAny(first, unassuming).verdict;
          proof.answer == Answer::Proved)
        return proof;
    }
    verdict = failure.verdict;
  }
  if (options.seeksCondition)
    verdict->provedSizes = findProvedSizes(
        before, after,
        [&](const ValidationOptions &own) {
          return proveAny(first.back().copies.empty() ? all : first, own);
        },
        failure, options);
  return *verdict;
}

Verdict polyperfect::validateFunction(FunctionOpInterface before,
                                      FunctionOpInterface after,
                                      const ValidationOptions &options) {
  if (std::optional<std::string> reason = compareHeads(before, after))
    return {Answer::Unknown, *reason, before.getLoc(), after.getLoc()};
  try {
    ValidationOptions own = options;
    own.home = after;
    return decide(before, after, own);
  } catch (const std::exception &error) {
    return blameValidator(error, before.getLoc(), after.getLoc());
  }
}

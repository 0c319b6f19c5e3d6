#include "Driver/ExplainGuards.h"

#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace polyperfect;
using poly::GuardOutcome;

void polyperfect::explainGuards(const poly::Plan &plan,
                                const poly::GuardMethod &method,
                                const poly::Renaming &sizeNames,
                                std::vector<std::string> &notes,
                                std::vector<std::string> &warnings) {
  unsigned numAnswers = 0, numSearched = 0, numUnproved = 0;
  bool isCutShort = false;
  std::vector<std::string> rejections;
  for (const poly::PerfectNest &perfect : plan.nests) {
    const poly::GuardLog &log = perfect.guardLog;
    isCutShort |= log.isCutShort;
    for (auto [block, outcome] : llvm::zip(perfect.blocks, log.outcomes)) {
      numSearched += outcome.search != GuardOutcome::Search::NotRun;
      numUnproved += outcome.search == GuardOutcome::Search::GaveUp;
      numAnswers += outcome.answer == GuardOutcome::Answer::Accepted ||
                    outcome.answer == GuardOutcome::Answer::Rejected;
      bool isMissing = outcome.answer == GuardOutcome::Answer::Missing;
      if (!isMissing && outcome.answer != GuardOutcome::Answer::Rejected)
        continue;
      std::string guard = "the guard " +
                          poly::GuardSpec(perfect, block).computeId() + " of " +
                          poly::nameOf(block.statements.front());
      if (isMissing)
        warnings.push_back(llvm::formatv(
            "'{0}' has no entry for {1}, so guards={2} chose it; was the file "
            "exported from this code, with these options?",
            method.name, guard, log.baseline));
      else
        rejections.push_back(llvm::formatv(
            "the answer for {0} is rejected: {1}; guards={2} "
            "chose in its place",
            guard, poly::renameWords(outcome.rejection, sizeNames),
            log.baseline));
    }
  }
  for (const std::string &rejection : rejections)
    warnings.push_back(llvm::formatv("{0} (rejected in this nest: {1} of {2})",
                                     rejection, rejections.size(), numAnswers));
  if (numUnproved > 0)
    notes.push_back(llvm::formatv(
        "guards not proved least: {0} of {1}. The search was too large, or "
        "spent max-operations, so they are the shortest that it knew",
        numUnproved, numSearched));
  else if (isCutShort)
    notes.emplace_back("the guards may not be the cheapest: the search was too "
                       "large, or spent max-operations");
}

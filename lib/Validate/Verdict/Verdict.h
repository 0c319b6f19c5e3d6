// What the validator is asked, and what it answers.
#ifndef POLYPERFECT_LIB_VALIDATE_VERDICT_VERDICT_H
#define POLYPERFECT_LIB_VALIDATE_VERDICT_VERDICT_H

#include "mlir/IR/Location.h"

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace mlir {
class Operation;
} // namespace mlir

namespace polyperfect {

inline constexpr uint64_t kDefaultValidationOperations = 8'000'000;
inline constexpr uint64_t kDefaultValidationSteps = 4'000'000;

struct CallerFacts;

struct ValidationOptions {
  /// Memref arguments never overlap, unless `callers` has a call where they do.
  bool distinctArgs = false;
  /// What the calls of this function pass; null if they are not known.
  const CallerFacts *callers = nullptr;
  /// The isl budget for the proof of one function.
  uint64_t maxOperations = kDefaultValidationOperations;
  /// How many operations the search for a counterexample may execute.
  uint64_t maxSteps = kDefaultValidationSteps;
  /// The bodies of callees may be read. Leave this off in a function pass,
  /// where other threads may be changing them.
  bool followCalls = false;
  /// Stands in the module for a function that is a detached copy.
  mlir::Operation *home = nullptr;
  /// The integer arguments that the function may get, as a set of isl over
  /// `arg0`, `arg1`...; empty for all.
  std::string sizes = {};
  /// What a proof that needs `sizes` says it assumes.
  std::string assumption = {};
  /// Without a proof, look for sizes at which the pair can be proved.
  bool seeksCondition = false;
};

/// The first store or call in which the two runs differ. An iteration lists the
/// induction variables, and is missing on a side that does nothing there.
struct Parting {
  std::string description;
  std::optional<std::vector<int64_t>> beforeIteration, afterIteration;
};

/// A guard or a bound of the transformed code. Had it decided otherwise in this
/// one iteration, the runs would have parted later or not at all.
struct Culprit {
  std::string description;
  mlir::Location location;
  std::vector<int64_t> iteration;
};

/// Two iterations of a parallel loop that access one cell, which one writes.
struct Race {
  std::vector<int64_t> first, second;
};

/// The inputs on which the two sides were seen to differ.
struct Counterexample {
  /// The position and the value of each integer argument.
  std::vector<std::pair<unsigned, int64_t>> arguments;
  /// The size of each dynamic dimension of the memref arguments, if any.
  std::optional<int64_t> dynamicExtent;
  /// Memref arguments of one element type were all the same buffer, but for
  /// those at the positions in `separate`.
  bool overlapping = false;
  std::vector<unsigned> separate;
  /// External calls read and overwrote the memory of arguments and globals.
  bool meddling = false;
  /// Decides the content of memory, and all other inputs.
  uint64_t seed = 0;
  /// The parallel loops of the transformed code ran from their end.
  bool backwards = false;
  std::optional<Race> race;
  std::optional<Parting> parting;
  std::optional<Culprit> culprit;
};

/// A range that an integer argument must keep, or a dimension of a shaped one.
/// Both ends belong to it.
struct ArgumentBound {
  unsigned position;
  std::optional<unsigned> dimension;
  int64_t least = INT64_MIN, most = INT64_MAX;
};

/// Keeps `bounds` sorted, with one entry for each argument or dimension.
/// Returns whether `bound` excludes more than they did.
bool addBound(std::vector<ArgumentBound> &bounds, const ArgumentBound &bound);

/// A bound excludes only huge values: none of this many bits and a sign.
inline constexpr unsigned kOrdinaryBits = 32;

/// The sizes for which a pair is proved, though it is not for all.
struct ProvedSizes {
  /// In isl's syntax, as `--assume` takes it.
  std::string condition;
  std::vector<ArgumentBound> bounds;
};

enum class Answer : uint8_t { Proved, Refuted, Unknown };

struct Verdict {
  Answer answer = Answer::Unknown;
  /// What differs if refuted, and what stopped the proof if unknown.
  std::string reason = {};
  /// The operations that `reason` speaks of.
  std::optional<mlir::Location> beforeLocation = {}, afterLocation = {};
  /// Present exactly when the answer is `Refuted`.
  std::optional<Counterexample> counterexample = {};
  /// The answer is unknown because of a bug in the validator.
  bool isInternalError = false;
  /// If proved: the proof holds only for arguments within all of these.
  std::vector<ArgumentBound> bounds = {};
  /// If proved: what the proof assumes of the sizes. Empty if it holds for all.
  std::string assumption = {};
  /// Only if not proved.
  std::optional<ProvedSizes> provedSizes = {};
};

/// The verdict for an exception that no code should throw.
Verdict blameValidator(const std::exception &error, mlir::Location before,
                       std::optional<mlir::Location> after);

/// "proved", "refuted" or "unknown".
llvm::StringRef getName(Answer answer);

/// "%arg0 <= 9223372036854775806"
std::string toString(const ArgumentBound &bound);

/// The reason, with the inputs of the counterexample, as one line. For a proof
/// it is "if" and the bounds, and "assuming" and the assumption, if it has any.
std::string explain(const Verdict &verdict);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_VERDICT_VERDICT_H

// What the readers of the two sides agree on.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_TERMS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_TERMS_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/IR/Operation.h"
#include "llvm/IR/ConstantRange.h"

#include <isl/cpp.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace polyperfect::validate {

/// Numbers the loop-invariant terms of both sides, so that one term is one isl
/// parameter. A term is spelled by what makes it and the numbers of its parts.
class Terms {
public:
  using Spelling = std::pair<std::vector<const void *>, std::vector<unsigned>>;

  explicit Terms(const ValidationOptions &options) : options(options) {}

  unsigned intern(Spelling spelling) {
    return numbers.try_emplace(std::move(spelling), numbers.size())
        .first->second;
  }
  static std::string getParameterName(unsigned term) {
    return "p" + std::to_string(term);
  }
  unsigned getWidth(mlir::Type type) const {
    return type.isIndex() ? indexWidth : type.getIntOrFloatBitWidth();
  }

  void forgetUnreadable() {
    opaqueOps.clear();
    opaqueTerms.clear();
    bannedTerms.clear();
  }

  const ValidationOptions &options;
  unsigned indexWidth = 64;
  /// Integers of up to 64 bits are read too, since a loop counts in them.
  bool readsIntegers = false;
  /// No loop does, so those that are neither arguments nor cast to an index are
  /// mere data.
  bool readsSizesOnly = false;
  /// A heap buffer that a loop allocates may be scratch. Otherwise it is paired
  /// with the other side's, which may be carried from iteration to iteration.
  bool tracesHeapInLoops = false;

  /// So may one outside the loops that is never freed.
  bool tracesLeaks = false;
  /// Something is known of the sizes, so arithmetic on them may well not wrap.
  bool knowsSizes = false;
  /// Some loop of the original takes back the promise of distinct arguments.
  bool hasDenial = false;

  struct Argument {
    unsigned position;
    /// If the parameter is the size of one.
    std::optional<unsigned> dimension;
    /// The parameter has 64 bits, which are those of the argument.
    bool isWide;
  };
  /// The parameters that stand for an argument.
  std::map<std::string, Argument> arguments;
  /// The values that each parameter but a flag can take.
  std::map<std::string, llvm::ConstantRange> intervals;

  /// A minimum or a maximum that is read as a parameter. As a formula, each
  /// would double the pieces of a domain.
  struct Extreme {
    /// { [] -> Value }
    isl::pw_aff value;
    /// The ends of that; either may be infinite.
    isl::val least, most;
  };
  std::map<std::string, Extreme> extremes;
  /// The inequalities on them that the proof may use.
  isl::set extremeFacts;
  /// Each invariant `affine.min` and `affine.max` is such a parameter.
  bool readsLoosely = false;
  /// The values of the transformed code that depend on a limit (Limits.h).
  llvm::DenseMap<mlir::Value, bool> limited;
  /// For each limit that was left out, the parameters for which it cuts
  /// something off. Outside all of them, both readings are equal.
  std::vector<isl::set> cuts;

  /// These may wrap, so they are not read as arithmetic.
  llvm::DenseSet<mlir::Operation *> opaqueOps;
  llvm::DenseSet<unsigned> opaqueTerms;
  /// These may be poison, so they are not even parameters.
  llvm::DenseSet<unsigned> bannedTerms;
  llvm::DenseSet<unsigned> mayBePoison;

private:
  std::map<Spelling, unsigned> numbers;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_TERMS_H

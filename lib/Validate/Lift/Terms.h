// What the readers of the two sides agree on.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_TERMS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_TERMS_H

#include "mlir/IR/Operation.h"

#include <isl/cpp.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace polyperfect::validate {

/// Numbers the loop-invariant terms of both sides, so that one term is one isl
/// parameter. A term is spelled by what makes it and the numbers of its parts.
class Terms {
public:
  using Spelling = std::pair<std::vector<const void *>, std::vector<unsigned>>;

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

  unsigned indexWidth = 64;
  /// Integers of fixed width are read too, since a loop counts in them.
  bool readsIntegers = false;
  /// A heap buffer that a loop allocates may be scratch. Otherwise it is paired
  /// with the other side's, which may be carried from iteration to iteration.
  bool tracesHeapInLoops = false;

  /// The parameters that stand for an integer argument, with its position.
  std::map<std::string, unsigned> arguments;
  /// The parameters whose values are narrower than an index, with their width.
  std::map<std::string, unsigned> narrowWidths;
  /// The parameters that are computed from a constant near the limits of 64
  /// bits, such as one that stands for "no limit".
  std::set<std::string> hugeSymbols;
  /// If present, an invariant `affine.min` or `affine.max` is a parameter, of
  /// which only these inequalities are known.
  std::optional<isl::set> looseExtremes;
  /// For each such parameter, the values `{ [] -> Value }` of which it is one.
  std::map<std::string, std::vector<isl::pw_aff>> candidates;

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

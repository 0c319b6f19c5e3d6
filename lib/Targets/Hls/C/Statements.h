// The body of a function in C.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_STATEMENTS_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_STATEMENTS_H

#include "Targets/Hls/C/Expression.h"

#include "llvm/ADT/BitVector.h"

#include <vector>

namespace polyperfect::hls {

struct Statement {
  enum class Kind : uint8_t { Simple, If, Loop };

  /// All of a simple one, the head of a loop, or the test of an `if`.
  std::string text;
  llvm::SmallVector<Variable, 4> reads = {};
  /// The variable that it declares or sets. It is needed only if that is read.
  std::optional<Variable> target = std::nullopt;
  /// What is left of a call whose `target` is not read, or the negated test of
  /// an `if`.
  std::string alternative = {};
  Kind kind = Kind::Simple;
  std::vector<Statement> body = {}, otherwise = {};
  bool isNeeded = false;
};

using Statements = std::vector<Statement>;

/// Removes what only serves variables that nothing reads, of which compilers
/// would warn. Returns the variables that are read.
llvm::BitVector prune(Statements &statements, unsigned numVariables);

void print(const Statements &statements, unsigned depth, std::string &code);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_STATEMENTS_H

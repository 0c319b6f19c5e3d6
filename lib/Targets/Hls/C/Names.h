// Identifiers.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_NAMES_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_NAMES_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <string>

namespace polyperfect::hls {

/// The name that the location of `value` gives it; else empty.
llvm::StringRef getOwnName(mlir::Value value);

/// Whether a function or a global can keep `name`, unless that is reserved.
bool isLinkable(llvm::StringRef name);

/// Hands out identifiers that differ from each other, and from all in the
/// scope around.
class Names {
public:
  explicit Names(const Names *outer = nullptr) : outer(outer) {}

  /// An identifier that is as close to `wish` as C and C++ allow. One that is
  /// `isForeign` names a function of some library, so it may be one of C's.
  std::string take(llvm::StringRef wish, bool isForeign = false);
  /// `stem` with the next number.
  std::string takeNumbered(llvm::StringRef stem);
  /// The first of `i`, `j`, `k` and so on that is free.
  std::string takeCounter();
  bool isTaken(llvm::StringRef name) const {
    return taken.contains(name) || (outer && outer->isTaken(name));
  }

  /// Frees the names that are taken during its life.
  class Scope {
  public:
    explicit Scope(Names &names) : names(names), size(names.stack.size()) {}
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    Names &names;
    size_t size;
  };

private:
  const Names *outer;
  llvm::StringSet<> taken;
  llvm::SmallVector<llvm::StringRef> stack;
  llvm::StringMap<unsigned> numbers;
};

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_NAMES_H

// What the body of a perfect band does to memory. Every answer is the cautious
// one where the model or the budget falls short.
#ifndef POLYPERFECT_LIB_FORMS_BANDACCESSES_H
#define POLYPERFECT_LIB_FORMS_BANDACCESSES_H

#include "Analysis/Effects.h"
#include "Forms/BandDomains.h"
#include "Forms/BandModel.h"
#include "polyperfect/Options.h"

namespace polyperfect {

/// One effect of an operation in a band.
struct Access : Effect {
  Domain domain;
  /// Set unless the effect may be on anything.
  std::optional<Buffer> buffer;
  bool isElement = false;
  /// Set for one element with quasi-affine subscripts.
  std::optional<std::vector<poly::Expr>> subscripts;
  /// Whether different subscripts of the memref mean different cells.
  bool isInjective = false;
  /// Whether nothing can reach the memory but through this very memref.
  bool isHidden = false;

  bool mayAlias(const Access &other) const {
    if (isHidden || other.isHidden)
      return memref == other.memref;
    return !buffer || !other.buffer ||
           polyperfect::mayAlias(*buffer, *other.buffer);
  }
};

/// The effects of `op` and of the operations inside it.
llvm::SmallVector<Access, 0>
readAccesses(BandDomains &domains, mlir::Operation *op, bool distinctArgs);

/// `{ iteration of a -> iteration of b }` in which the two may touch one cell,
/// whatever their domains. Throws as `BandDomains` does.
isl::map findConflicts(const BandDomains &domains, const Access &a,
                       const Access &b);

/// Whether the two do touch one cell in all of their conflicts.
bool areConflictsExact(const BandDomains &domains, const Access &a,
                       const Access &b);

using BandAccesses = BandModel;

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_BANDACCESSES_H

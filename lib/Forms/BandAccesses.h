// What the body of a perfect band does to memory. Every answer is the cautious
// one where the model or the budget falls short.
#ifndef POLYPERFECT_LIB_FORMS_BANDACCESSES_H
#define POLYPERFECT_LIB_FORMS_BANDACCESSES_H

#include "Analysis/Effects.h"
#include "Forms/BandDomains.h"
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

/// How two accesses relate within one iteration.
enum class Overlap : uint8_t {
  Never,
  /// Exactly when their subscripts are equal.
  IfEqual,
  /// Their subscripts are equal, even where they do not run.
  Always,
  Unknown
};

/// A snapshot, so operations may be moved between two questions.
class BandAccesses {
public:
  BandAccesses(llvm::ArrayRef<mlir::affine::AffineForOp> band,
               const PerfectionOptions &options);

  /// In the order of the text.
  llvm::ArrayRef<Access> getAll() const { return accesses; }
  /// The effects of `op` itself.
  llvm::SmallVector<const Access *, 1> getOf(mlir::Operation *op) const {
    return byOperation.lookup(op);
  }

  Overlap compare(const Access &a, const Access &b) const;
  /// Pairs of a store and a later load that may read what it wrote in the same
  /// iteration, one for each such load.
  llvm::SmallVector<std::pair<mlir::Operation *, mlir::Operation *>>
  findReloads() const;
  /// Whether `access` may run in every iteration: a load stays in bounds, and
  /// a store touches only cells that the band writes anyway.
  bool isSafeEverywhere(const Access &access) const;
  /// Whether each read of the one-element `cell` follows a write in the same
  /// iteration of the first `depth` loops.
  bool isPrivate(mlir::Value cell, unsigned depth) const;
  /// Whether no dependence runs backwards in any loop, so that every tiling is
  /// legal, given a copy of each cell in `expanded` for each iteration of that
  /// many outer loops.
  using Depths = llvm::DenseMap<mlir::Value, unsigned>;
  bool isPermutable(const Depths &expanded = Depths()) const;

private:
  isl::set getCells(const Access &access, const Domain &domain) const;
  isl::set getCellsInBounds(mlir::Value memref, const isl::set &touched) const;

  BandDomains domains;
  Domain hull;
  llvm::SmallVector<Access, 0> accesses;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<const Access *, 1>>
      byOperation;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_BANDACCESSES_H

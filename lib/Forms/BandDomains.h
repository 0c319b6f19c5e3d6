// Where the code of a band runs, as isl sets.
#ifndef POLYPERFECT_LIB_FORMS_BANDDOMAINS_H
#define POLYPERFECT_LIB_FORMS_BANDDOMAINS_H

#include "Model/AffineReader.h"
#include "polyhedral/Isl/IslContext.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

/// The iterations in which a block runs; unless `isExact`, perhaps more.
struct Domain {
  poly::Condition condition;
  bool isExact = true;
};

/// Models a chain of loops, each a child of the one before. Conditions and
/// expressions count the loops around the band first. In isl sets those are
/// parameters, ahead of the symbols, and the dimensions are the band's loops:
/// `[around..., symbols...] -> { [i0, ...] }`.
///
/// It remembers values, so no operation may be erased between two questions.
class BandDomains {
public:
  BandDomains(llvm::ArrayRef<mlir::affine::AffineForOp> band,
              uint64_t maxOperations);

  llvm::ArrayRef<mlir::affine::AffineForOp> getBand() const { return band; }
  /// The counters of the loops around the band, outermost first.
  llvm::ArrayRef<mlir::Value> getCountersAround() const { return around; }
  AffineReader &getReader() { return reader; }
  const poly::IslContext &getIsl() const { return isl; }

  Domain getDomain(mlir::Block *block);

  /// These throw `isl::exception` or `poly::Overflow`; see `prove`.
  /// @{
  /// `{ [i0, ...] }` over the first `depth` loops, by default all.
  isl::set toSet(const poly::Condition &condition,
                 std::optional<unsigned> depth = std::nullopt) const;
  /// `{ [i0, ...] -> [results...] }`
  isl::map toMap(const std::vector<poly::Expr> &results) const;
  /// `{ [i0, ...] -> [j0, ...] }`, where j comes after i and the first `shared`
  /// counters are equal.
  isl::map getOrder(unsigned shared) const;
  /// The parameters for which each `affine.min` and `affine.max` among them is
  /// one of its operands. Costly, so not part of every set.
  isl::set getExactParameters();
  /// @}

  /// Runs `proof`, which fails if it spends the budget or overflows.
  static bool prove(llvm::function_ref<bool()> proof);

  /// Whether the loop at `level` runs whenever it is reached.
  bool isNeverEmpty(unsigned level);
  /// Whether the innermost loop's argument at `position`, if it is carried
  /// through the loops from `level` down, is set before it is first read.
  bool isSetBeforeRead(unsigned position, unsigned level);

private:
  void addLoop(mlir::affine::AffineForOp loop, Domain &domain);
  poly::Expr separate(const poly::Expr &expr) const;
  isl::space getSpace(unsigned depth) const;

  llvm::SmallVector<mlir::affine::AffineForOp> band;
  llvm::SmallVector<mlir::Value> around;
  AffineReader reader;
  poly::IslContext isl;
  llvm::DenseMap<mlir::Block *, Domain> domains;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_BANDDOMAINS_H

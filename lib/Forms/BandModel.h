// The model of a perfect band that is already written, for the rewrites that
// ask about its single loads and stores. Every answer is the cautious one where
// the model or the budget falls short.
#ifndef POLYPERFECT_LIB_FORMS_BANDMODEL_H
#define POLYPERFECT_LIB_FORMS_BANDMODEL_H

#include "Analysis/Effects.h"
#include "Model/NestModel.h"
#include "polyhedral/Analysis/Dependences.h"

#include <deque>
#include <exception>

namespace polyperfect {

/// One effect of an operation in the body of a band.
struct BandAccess : Effect {
  bool isElement = false;
  /// Whether nothing can reach the memory but through this very memref.
  bool isPrivate = false;
  /// The statement that makes this access alone, and the access. Both are null
  /// if the band has no model.
  const poly::StatementInstances *instances = nullptr;
  const poly::Access *modelled = nullptr;
  /// Whether it happens in all iterations that meet `modelled->condition`.
  bool isCertain = false;

  /// The subscripts into the whole buffer, if they are quasi-affine and differ
  /// whenever those of the operation do.
  std::optional<std::vector<poly::Expr>> getSubscripts() const;
};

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
class BandModel {
public:
  BandModel(llvm::ArrayRef<mlir::affine::AffineForOp> band,
            const NestRequest &request);

  llvm::ArrayRef<mlir::affine::AffineForOp> getBand() const { return band; }
  /// In the order of the text.
  llvm::ArrayRef<BandAccess> getAccesses() const { return accesses; }
  bool hasDistinctArgs() const { return distinctArgs; }
  /// The effects of `op` itself.
  llvm::SmallVector<const BandAccess *, 1>
  getAccessesOf(mlir::Operation *op) const {
    return byOperation.lookup(op);
  }

  /// Null if the band cannot be read.
  const NestModel *getModel() const { return model ? &*model : nullptr; }
  /// Why it cannot.
  const std::string &getObstacle() const { return obstacle; }
  /// These need a model.
  /// @{
  /// The loops of the band, after those around it.
  const poly::Loops &getLoops() const { return loops; }
  poly::Dependences &getDependences();
  /// For other questions, with a budget apart from that of the dependences.
  poly::Prover &getProver();
  /// Whether `second` may touch the cell of `first` from 1 to `reach`
  /// iterations of the last loop later.
  bool mayFollow(const BandAccess &first, const BandAccess &second,
                 unsigned reach);
  /// @}

  bool mayAlias(const BandAccess &a, const BandAccess &b) const;
  /// One of the two must write. It never throws, so a rewrite may ask while it
  /// is half done.
  Overlap compare(const BandAccess &a, const BandAccess &b);
  /// Whether no iteration runs both, which have `Overlap::Always`. It never
  /// throws either.
  bool areExclusive(const BandAccess &a, const BandAccess &b);
  /// Whether one iteration may run both accesses, on one cell.
  bool mayMeet(const BandAccess &a, const BandAccess &b);
  /// Throws the `InternalError` that made `compare` give up, if there was one.
  void rethrowError() const;
  /// Pairs of a store and a later load that may read what it wrote in the same
  /// iteration.
  llvm::SmallVector<std::pair<mlir::Operation *, mlir::Operation *>>
  findReloads();

private:
  void splitBody();
  Overlap findOverlap(const BandAccess &a, const BandAccess &b);

  llvm::SmallVector<mlir::affine::AffineForOp> band;
  bool distinctArgs;
  uint64_t quota;
  llvm::SmallVector<BandAccess, 0> accesses;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<const BandAccess *, 1>>
      byOperation;
  llvm::DenseMap<std::pair<const BandAccess *, const BandAccess *>, Overlap>
      overlaps;

  std::exception_ptr error;

  std::optional<NestModel> model;
  std::string obstacle;
  /// That of `model`, with a body for each access in place of its own.
  poly::Scop scop;
  poly::Loops loops;
  std::deque<poly::Statement> statements;
  std::deque<poly::StatementInstances> instanceSets;
  poly::Parameters parameters;
  /// Made at first use, since each then holds its quota of the nest's budget.
  std::optional<poly::Dependences> dependences;
  std::optional<poly::Prover> prover;
};

/// A band that is being rewritten. Its model is built when a step first asks
/// for it, and serves the later steps too.
class ModelledBand {
public:
  ModelledBand(llvm::ArrayRef<mlir::affine::AffineForOp> loops,
               const NestRequest &request)
      : loops(loops), request(request) {}

  BandModel &getModel() {
    return model ? *model : model.emplace(loops, request);
  }
  /// Must follow each rewrite that adds, erases or moves an access, or changes
  /// a subscript, a guard or a loop.
  void invalidate() { model.reset(); }

  llvm::SmallVector<mlir::affine::AffineForOp> loops;
  const NestRequest &request;

private:
  std::optional<BandModel> model;
};

/// Whether two loads or stores spell their memref and subscripts the same.
bool haveSameAddress(mlir::Operation *a, mlir::Operation *b);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_BANDMODEL_H

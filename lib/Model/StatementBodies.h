#ifndef POLYPERFECT_LIB_MODEL_STATEMENTBODIES_H
#define POLYPERFECT_LIB_MODEL_STATEMENTBODIES_H

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"
#include "Model/NestModel.h"

namespace polyperfect {

/// What the regions from `top` down to `op` test.
BranchTest readTestsAround(mlir::Operation *op, mlir::Operation *top,
                           IndexReader &reader);

/// Adds the statement bodies of a model, with the registers and the memory they
/// touch.
class BodyBuilder {
public:
  BodyBuilder(NestModel &model, const LoopTree &tree, IndexReader &reader,
              const NestRequest &request, bool readsCallees = false)
      : model(model), tree(tree), reader(reader), request(request),
        callees(readsCallees ? request.calls : nullptr) {}

  /// Gives `value`, which lives for one iteration of `scope` loops, a register.
  unsigned addRegister(mlir::Value value, unsigned scope);

  /// Returns the number of the new statement, which has `depth` loops around
  /// it. Statements must come in the order of the text.
  unsigned add(StatementCode code, unsigned depth, bool isStart);

  /// `effect`, of an operation in `top`, as an access; and whether it happens
  /// wherever its condition holds.
  std::pair<poly::Access, bool> readAccess(const Effect &effect,
                                           mlir::Operation *top);

  /// Call it once all statements are added.
  void finish() {
    dropUnknownSubscripts();
    addProgress();
  }

private:
  void addProgress();
  void dropUnknownSubscripts();
  std::optional<Buffer> findBufferOf(mlir::Value memref) const;
  void addSubscripts(mlir::Operation *op, const Buffer &buffer,
                     poly::Access &access);
  bool mayTrap(const StatementCode &code) const;
  void markConvergence(const StatementCode &code,
                       poly::StatementBody &body) const;
  poly::StatementBody::Kind classify(const StatementCode &code) const;
  void addUses(StatementCode &code, poly::StatementBody &body);
  void addRead(mlir::Value value, poly::StatementBody &body);
  void addEffects(mlir::Operation *op, const BranchTest &around,
                  StatementCode &code, poly::StatementBody &body);
  unsigned storageFor(const Buffer &buffer);

  NestModel &model;
  const LoopTree &tree;
  IndexReader &reader;
  const NestRequest &request;
  /// Null if each call may touch anything.
  const Calls *callees;
  llvm::SmallDenseMap<mlir::Type, bool, 1> areOneToOne;
  /// The digits of a flat subscript come after all subscripts of its access.
  /// Those with the same sizes have the same positions.
  struct Radix {
    unsigned dimension;
    std::vector<poly::Expr> sizes;
  };
  std::map<unsigned, std::vector<Radix>> radices;
  /// The statement of each operation that may have outputs, and its depth.
  llvm::DenseMap<mlir::Operation *, std::pair<unsigned, unsigned>> owners;
  llvm::DenseMap<const void *, unsigned> buffers, distinctGroups;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_STATEMENTBODIES_H

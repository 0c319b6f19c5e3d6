#ifndef POLYPERFECT_LIB_MODEL_NESTMODEL_H
#define POLYPERFECT_LIB_MODEL_NESTMODEL_H

#include "Analysis/IndexReader.h"
#include "Model/LocalBuffers.h"
#include "Model/LoopTree.h"
#include "Model/Rematerialization.h"
#include "Model/StatementSplitting.h"
#include "polyhedral/Model/Scop.h"
#include "polyperfect/Perfection.h"

#include "llvm/ADT/MapVector.h"

#include <variant>

namespace polyperfect {

/// The IR behind a `poly::StatementBody`.
struct StatementCode : StatementOps {
  explicit StatementCode(StatementOps piece) : StatementOps(std::move(piece)) {}

  /// Outermost first. The statement runs only if all of them hold.
  llvm::SmallVector<Predicate, 0> predicates;
  /// The values that it uses from elsewhere in the nest.
  llvm::SmallVector<mlir::Value> inputs;
  /// Its results that other statements use.
  llvm::SmallVector<mlir::Value, 1> outputs;
  /// Its loads and stores of cells that may leave their memref, with their
  /// storages.
  llvm::SmallVector<std::pair<mlir::Operation *, unsigned>, 0> cellAccesses;
  /// Its operations with effects, each with a position in
  /// `StatementBody::accesses`.
  llvm::SmallVector<std::pair<mlir::Operation *, unsigned>, 4> accessors;
  /// The accessors that may run in fewer or more instances than their
  /// `Access::condition` says: those in a loop, or under a test of data.
  llvm::SmallVector<mlir::Operation *, 0> uncertainAccessors;
  /// Results of `memref.dim` that would be no symbols if the memref is carried.
  llvm::SmallVector<mlir::Value, 0> invariantSizes;
};

/// A nest as the polyhedral stages see it, and the way back to its IR.
struct NestModel {
  poly::Scop scop;
  /// By the numbers in `poly::Loop::sources`; the root is the first.
  llvm::SmallVector<mlir::affine::AffineForOp> loops;
  /// Parameters are computed right before it; see `IndexReader::getAnchor`.
  mlir::Operation *anchor = nullptr;
  llvm::SmallVector<Symbol> symbols;
  llvm::SmallVector<mlir::Value> enclosingCounters;
  /// The position of each counter of the nest among those around it.
  llvm::DenseMap<mlir::Value, unsigned> levels;
  /// One for each statement.
  std::vector<StatementCode> code;
  /// For each storage, the buffer or the first value that it holds; null for
  /// that of `Origin::Progress`.
  llvm::SmallVector<mlir::Value> storageValues;
  /// The storage of each value that is in a register. An `iter_arg` shares one
  /// with its loop's result.
  llvm::DenseMap<mlir::Value, unsigned> registers;
  Rematerializations rematerialized;
  /// By their allocations.
  llvm::MapVector<mlir::Operation *, LocalBuffer> localBuffers;
  /// Operations that compute speculated bounds, and must lose their poison
  /// flags.
  llvm::SmallVector<mlir::Operation *, 0> flagged;

  /// The type of the scalar in `storage`, a register or a cell.
  mlir::Type getScalarType(unsigned storage) const;
};

/// How finely a model takes the code apart.
struct Granularity {
  /// A local scalar that a prologue resets is taken out of memory into a
  /// register, whose start needs no guard.
  bool promotesCells = false;
  /// An innermost body may be several statements.
  bool splitsLeaves = false;
  /// A call has the accesses of its callee, where those are known.
  bool readsCallees = true;
};

/// Reads the nest, or tells why it cannot be read. Changes no IR.
std::variant<NestModel, Obstacle> buildModel(const LoopTree &tree,
                                             const NestRequest &request,
                                             Granularity granularity = {});

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_NESTMODEL_H

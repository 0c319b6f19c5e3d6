// The straight code between the members of a tree, in a flat loop.
#ifndef POLYPERFECT_LIB_FLATTEN_SEGMENTS_H
#define POLYPERFECT_LIB_FLATTEN_SEGMENTS_H

#include "Flatten/FlatBody.h"
#include "Model/LoopTree.h"

namespace polyperfect {

/// Writes segments: the operations of a block between two members of the tree.
/// All of a segment runs in one trip. A value that a later trip uses is
/// hoisted, computed again from the counters, or carried. Throws an `Obstacle`
/// if it can be none of these.
class SegmentWriter {
public:
  /// A value of the input that a register takes when the segment ends.
  using Assignment = std::pair<FlatRegister *, mlir::Value>;

  /// With `guard-op=select`, only what may trap or has an effect gets a guard.
  /// Each view is first copied into the segments that use it, since a carried
  /// memref hides its buffer from later passes.
  SegmentWriter(mlir::RewriterBase &rewriter, const LoopTree &tree,
                FlatBody &body, const NestRequest &request);

  /// Runs `ops`, and then all of `assignments` at once, where `go` holds.
  void write(llvm::ArrayRef<mlir::Operation *> ops, mlir::Value go,
             llvm::ArrayRef<Assignment> assignments);

  /// A register for `input`, which at first holds `initial` or a placeholder.
  FlatRegister &addRegisterFor(mlir::Value input, mlir::Value initial = {});
  /// Tells that `counter` has its value in every trip of its loop.
  void addCounter(mlir::Value counter) { free.insert(counter); }

private:
  void numberSegments(mlir::Operation *member);
  void sinkViews(mlir::RewriterBase &rewriter, mlir::Block &block);
  mlir::Operation *findStatement(mlir::Operation *op) const;
  bool outlivesTrip(mlir::Value value) const;
  bool isHoisted(mlir::Value value) const;
  mlir::Value buildReach(mlir::Operation *op);
  bool hoistStackMemory(mlir::Operation *op);
  bool hoist(mlir::Operation *op);
  void writeGuarded(llvm::ArrayRef<mlir::Operation *> ops, mlir::Value go,
                    llvm::ArrayRef<Assignment> assignments);

  mlir::OpBuilder &builder;
  const LoopTree &tree;
  FlatBody &body;
  bool speculates;
  Tensors tensors;
  double stackBytes = 0;
  /// For each operation that a member holds directly. A member has the number
  /// of the segment before it.
  llvm::DenseMap<mlir::Operation *, unsigned> segments;
  unsigned numSegments = 0;
  /// The values that are computed in every trip from counters and invariants.
  llvm::DenseSet<mlir::Value> free;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FLATTEN_SEGMENTS_H

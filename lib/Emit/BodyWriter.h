#ifndef POLYPERFECT_LIB_EMIT_BODYWRITER_H
#define POLYPERFECT_LIB_EMIT_BODYWRITER_H

#include "Emit/StatementWriter.h"

namespace polyperfect {

/// Writes the conditions of one perfect nest: its guards as `affine.if`, and
/// under them its statements, each inside the `scf.if`s that it came from. An
/// `if` yields the registers that it writes and that are needed after it.
class BodyWriter {
public:
  BodyWriter(mlir::OpBuilder &builder, const NestModel &model,
             const poly::PerfectNest &perfect, Invariants &invariants,
             Registers &registers, StatementWriter &statements);

  /// The innermost body.
  void write() { writeNodes(perfect.body, nullptr); }
  /// The test around the whole nest, with what `writeLoops` writes inside.
  void writeEntry(llvm::function_ref<void()> writeLoops);

private:
  using Filler = llvm::function_ref<void()>;
  /// Positions in `order`, the end excluded.
  using Range = std::pair<size_t, size_t>;

  Range rangeOf(const poly::GuardNode &node) const;
  void writeNodes(const std::vector<poly::GuardNode> &nodes, Filler whole);
  void writeStatements(Range range, size_t numPredicates);
  template <typename If, typename Yield, typename... Args>
  void writeIf(Range range, bool isEntry, Filler then, Filler otherwise,
               Args &&...condition);

  mlir::OpBuilder &builder;
  const NestModel &model;
  const poly::PerfectNest &perfect;
  Invariants &invariants;
  Registers &registers;
  StatementWriter &statements;
  /// The statements of all blocks, and where each block starts and ends.
  llvm::SmallVector<const poly::BandStatement *> order;
  llvm::SmallVector<size_t> blockStarts;
  /// The position after the last read of each register; beyond all if carried.
  llvm::DenseMap<unsigned, size_t> liveUntil;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_BODYWRITER_H

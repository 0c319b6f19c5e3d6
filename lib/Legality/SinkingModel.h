// A band whose every operation is a statement, as simple sinking sees it. The
// accesses and their conflicts are those of the one model; this adds isl sets.
#ifndef POLYPERFECT_LIB_LEGALITY_SINKINGMODEL_H
#define POLYPERFECT_LIB_LEGALITY_SINKINGMODEL_H

#include "Analysis/Effects.h"
#include "Analysis/Facts.h"
#include "Legality/SimpleSinking.h"
#include "Model/NestModel.h"
#include "polyhedral/Analysis/Dependences.h"

namespace polyperfect::legality {

/// One effect of a statement.
struct Access : Effect {
  /// Its own statement in the scop, whose only access it is.
  poly::Statement statement;
  /// `{ [i0, ...] }`: where it happens; unless `isCertain`, perhaps less often.
  isl::set domain;
  bool isCertain, isElement;
  /// Whether the model knows which cell it touches.
  bool hasKnownCell;
};

struct ModelledStatement : Statement {
  std::vector<Access> accesses;
};

/// The dimensions of a set are the loops of the band. The counters around it
/// are parameters, ahead of the symbols: `[around..., symbols...] -> { [i0,
/// ...] }`. The set of a statement leaves the loops below it free. All methods
/// throw once the budget is spent, or on a `poly::Overflow`.
class SinkingModel {
public:
  /// `band` has no `iter_args`. Throws a `Refusal` if a bound cannot be read.
  SinkingModel(const LoopChain &band, const NestRequest &request,
               const poly::IslContext &isl);

  const LoopChain &getBand() const { return band; }
  const poly::IslContext &getIsl() const { return isl; }
  unsigned getNumAround() const { return model.scop.enclosing.size(); }
  llvm::ArrayRef<Symbol> getSymbols() const { return reader.getSymbols(); }
  /// Whether an assumption or an assertion rules out some sizes.
  bool hasFacts() const { return isAssuming; }
  /// In the order of the text.
  llvm::ArrayRef<ModelledStatement> getStatements() const { return statements; }
  const poly::Loop &getLoop(unsigned level) const {
    return loops[getNumAround() + level];
  }
  poly::Expr getCounter(unsigned level) const {
    return poly::Expr::loop(getNumAround() + level);
  }

  /// `{ [i0, ...] }`
  isl::set toSet(const poly::Condition &condition) const;
  /// `{ [i0, ...] -> [results...] }`
  isl::map toMap(const std::vector<poly::Expr> &results) const;
  /// The iterations of the loops down to `level`.
  isl::set getHull(unsigned level) const;
  /// Where `op`, which is `statement` or inside it, may run.
  isl::set getDomain(const Statement &statement, mlir::Operation *op);
  /// `{ [i0, ...] -> [j0, ...] }`, where j comes after i and the first `shared`
  /// counters are equal.
  isl::map getOrder(unsigned shared) const;
  /// `{ iteration of a -> iteration of b }` in which the two may touch one
  /// cell, if one of them writes. Null if there is plainly none.
  isl::map findConflicts(const Access &a, const Access &b) const;
  /// Whether the two do touch one cell in all of their conflicts.
  bool areConflictsExact(const Access &a, const Access &b) const;
  /// The iterations in which `access` may leave the bounds of its memref.
  isl::set findOutOfBounds(const Access &access) const;
  /// The parameters for which each `affine.min` and `affine.max` among them is
  /// one of its operands. Costly, so not part of every set.
  isl::set getExactParameters();

private:
  /// Of the symbols that are read so far.
  void addFacts();
  void readLoops();
  void readStatements(const NestRequest &request);
  const poly::Access &getModelled(const Access &access) const {
    return model.scop.bodies[access.statement.id].accesses.front();
  }
  isl::set toSet(const poly::Condition &condition, unsigned rank) const;
  poly::Expr separate(const poly::Expr &expr) const;
  isl::space getSpace(unsigned rank) const;

  LoopChain band;
  const poly::IslContext &isl;
  IndexReader reader;
  Facts facts;
  bool isAssuming = false;
  NestModel model;
  /// Those around the band, and its own.
  poly::Loops loops;
  poly::Parameters parameters;
  poly::Dependences dependences;
  std::vector<ModelledStatement> statements;
};

} // namespace polyperfect::legality

#endif // POLYPERFECT_LIB_LEGALITY_SINKINGMODEL_H

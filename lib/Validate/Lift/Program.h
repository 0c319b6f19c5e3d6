// One side of a validation, lifted to isl: where each operation runs, in what
// order, and which memory it touches.
//
// An instance of an operation is a point `[i0, ..., in]` of the induction
// variables around it. All tuples are anonymous; comments name them by the
// operation whose instances they hold.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_PROGRAM_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_PROGRAM_H

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Budget.h"
#include "Validate/Lift/IndexReader.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <deque>

namespace polyperfect::validate {

/// A branch on a condition that is not affine.
struct Predicate {
  mlir::Value condition;
  bool holds;
};

/// What the operations of one block share.
struct Site {
  /// The instances that run if all predicates allow it.
  isl::set domain;
  /// One for each dimension, so a flat loop is there several times.
  llvm::SmallVector<mlir::Operation *> loops;
  llvm::SmallVector<Predicate> predicates;
  /// { Instance -> Counters } in a flat loop: where it is in the nest.
  std::optional<isl::map> counters = std::nullopt;

  unsigned getDepth() const { return loops.size(); }
};

struct Access {
  /// Nothing if any memory may be touched.
  std::optional<Buffer> buffer;
  bool writes;
  /// { Statement -> Cell of the buffer }; nothing if any cell may be touched.
  std::optional<isl::map> cells;
};

/// An operation that touches memory, has another effect, or may trap.
struct Statement {
  enum class Kind : uint8_t {
    /// Has no effect, but may trap: a division, a branch on data.
    Partial,
    Read,
    /// A store, a call, an allocation, an opaque region or the return.
    Effect,
    /// Allocates, reads, writes or frees scratch: a local buffer that is so
    /// well known that its loads are mere copies of the values stored.
    Scratch,
  };
  Kind kind;
  mlir::Operation *op;
  const Site *site;
  /// The site's domain, less the instances of a store that change nothing.
  isl::set domain;
  llvm::SmallVector<Access, 1> accesses = {};
  std::optional<Element> element = std::nullopt;
  /// { Statement -> Subscripts }, for an element with affine subscripts.
  std::optional<isl::map> subscripts = std::nullopt;
  /// Whether it may free memory or never return.
  bool isBarrier = false;
  bool mayExit = false;

  bool isStore() const { return element && element->stored; }
  bool isStreamAccess() const {
    return element && accesses.front().buffer->mayBeStream;
  }
  bool writes() const;
  /// For an element: the memref that `getAddress` counts in. That is the whole
  /// buffer if the cell is known.
  mlir::Value getBase() const {
    return accesses.front().cells ? accesses.front().buffer->root
                                  : element->memref;
  }
};

/// Some of the instances of a statement.
struct Runs {
  const Statement *statement;
  isl::set instances;
};

/// A place where the model relies on the reading of an index or a condition.
struct IndexUse {
  enum class Kind : uint8_t {
    /// A bound, a guard or the size of an allocation.
    Control,
    Subscript,
    /// The condition of a select, or the result of an affine map.
    Data,
  };
  Kind kind;
  mlir::Operation *op;
  const Site *site;
  /// If there are none, the operands themselves are used.
  llvm::ArrayRef<mlir::AffineExpr> exprs;
  Operands operands;
};

struct LiftedLoop {
  mlir::Operation *op;
  const Site *body;
  /// { Iteration -> Bound }
  std::vector<isl::pw_aff> lower, upper;
  int64_t step;

  isl::pw_aff getFirst() const;
};

/// What is known about the callers of a function.
struct Environment {
  /// Several threads run it at once, and may share its memory.
  bool isRunByGroup;
  /// Loops that carry their counters are read as the nests that they run.
  bool liftsFlatLoops = false;
};

class Program {
public:
  /// Throws an `Obstacle` if `function` is beyond the model or its limits.
  Program(mlir::FunctionOpInterface function, Side side,
          Environment environment, Budget &budget, Terms &terms);

  /// Restricts all domains, which must be as they were lifted, to `parameters`.
  void assume(const isl::set &parameters);

  const Site &getSite(mlir::Block *block) const { return *sites.at(block); }
  const Site &getSite(mlir::Value value) const {
    return getSite(value.getParentBlock());
  }
  const Site &getSite(mlir::Operation *op) const {
    return getSite(op->getBlock());
  }
  /// Null if `op` is speculatable or only steers control.
  const Statement *findStatement(mlir::Operation *op) const {
    return statementOfOp.lookup(op);
  }
  /// Whether `op` is a loop or a branch that became part of the domains.
  bool isLifted(mlir::Operation *op) const { return lifted.contains(op); }

  /// All but the body, which is at `depth`. Nothing if it is not affine.
  std::optional<LiftedLoop> readLoop(mlir::Operation *loop, unsigned depth);
  /// The points of `within` that are iterations of `loop`.
  isl::set getIterations(const LiftedLoop &loop, isl::set within) const;

  /// Tells the budget that work on `op` begins.
  void turnTo(mlir::Operation *op) const {
    budget.subject = op;
    budget.subjectSide = side;
  }

  /// Whether `first` comes before `second` in the text.
  bool standsBefore(mlir::Operation *first, mlir::Operation *second) const {
    return positions.at(first) < positions.at(second);
  }
  /// Twice the number of loops around both, plus 1 if `first` stands first.
  unsigned getOrderLevel(mlir::Operation *first, mlir::Operation *second) const;
  /// { First -> Second }: the first runs earlier. Not limited to the domains,
  /// but to one iteration of the outer `within` of the loops around both.
  isl::map getPrecedence(mlir::Operation *first, mlir::Operation *second,
                         unsigned within = 0) const;
  bool mayOverlap(const Access &a, const Access &b) const {
    return !a.buffer || !b.buffer ||
           mayShareStorage(*a.buffer, *b.buffer, terms.options);
  }
  /// { First -> Second }: the two may touch the same memory. With `writesOnly`,
  /// one of them must write it. Not limited to the domains.
  std::optional<isl::map> findOverlap(const Statement &first,
                                      const Statement &second,
                                      bool writesOnly = true) const;
  /// The instances of `statement` that run after some barrier.
  isl::set findBehindBarriers(const Statement &statement) const;
  /// { Statement -> [Instance of its base, Subscripts] }, within its domain.
  isl::map getAddress(const Statement &statement) const;
  /// The size of each dimension of `memref` that is known, at `depth`.
  std::vector<std::optional<isl::pw_aff>> getSizes(mlir::Value memref,
                                                   unsigned depth);

  const Side side;
  const bool isRunByGroup;
  const poly::IslContext &context;
  IndexReader reader;
  /// In textual order.
  std::deque<Statement> statements;
  std::vector<LiftedLoop> loops;
  /// The bodies of the flat loops.
  std::vector<const Site *> flatBodies;
  /// Why the first loop that may be flat could not be read as such.
  std::optional<Obstacle> flatObstacle;
  std::vector<IndexUse> indexUses;
  /// The operations at a site that allocate on the stack, at least once
  /// lowered.
  std::vector<mlir::Operation *> stackOps;

private:
  void liftRegion(mlir::Region &region, Site site);
  void liftLoop(mlir::Operation *loop, const Site &outer);
  void liftFlat(mlir::Operation *loop, const Site &outer);
  void liftBranch(mlir::Operation *branch, const Site &outer);
  void liftOperation(mlir::Operation *op, const Site &site);
  Statement &addStatement(Statement::Kind kind, mlir::Operation *op,
                          const Site &site);
  void liftElement(Statement &statement);
  void recordPureUses(mlir::Operation *op, const Site &site);
  bool isScratch(const Statement &allocation);

  Budget &budget;
  const Terms &terms;
  const bool liftsFlatLoops;
  std::deque<Site> siteStorage;
  llvm::DenseMap<mlir::Block *, const Site *> sites;
  llvm::DenseMap<mlir::Operation *, Statement *> statementOfOp;
  llvm::DenseMap<mlir::Operation *, unsigned> positions;
  llvm::DenseSet<mlir::Operation *> lifted;
  unsigned nesting = 0;
};

/// { [from dimensions] -> [to dimensions] }: the first `count` are equal.
isl::map equateLeading(const poly::IslContext &context, unsigned from,
                       unsigned to, unsigned count);

/// { [depth dimensions] -> [one for each of the results] }
isl::map combine(const poly::IslContext &context,
                 llvm::ArrayRef<isl::pw_aff> results, unsigned depth);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_PROGRAM_H

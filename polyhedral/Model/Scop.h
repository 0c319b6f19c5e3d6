// A static control part: statements, each with a domain and accesses, in a
// schedule tree of loops and conditions.
//
// Loops are numbered by depth. The loops that enclose the nest come first;
// they can be referred to, but no stage changes them.
#ifndef POLYPERFECT_POLYHEDRAL_MODEL_SCOP_H
#define POLYPERFECT_POLYHEDRAL_MODEL_SCOP_H

#include "polyhedral/Affine/Condition.h"
#include "polyhedral/Affine/Interval.h"
#include "polyhedral/Model/Aliasing.h"
#include "polyhedral/Model/Datapath.h"

#include <map>
#include <optional>

namespace polyperfect::poly {

/// The deepest nest that is planned, the loops around it included.
inline constexpr unsigned kMaxDepth = 32;
inline constexpr unsigned kMaxLoops = 1000;
/// On one side of one loop.
inline constexpr unsigned kMaxBounds = 32;
inline constexpr unsigned kMaxParameters = 256;
inline constexpr unsigned kMaxStatements = 20'000;

/// Counts from the greatest of `lower`, by `step`, while below all of `upper`.
struct Loop {
  std::vector<Expr> lower, upper;
  int64_t step = 1;
  /// The numbers of the input's loops that this one stands for.
  std::vector<unsigned> sources = {};

  bool hasSameRange(const Loop &other) const {
    return step == other.step && lower == other.lower && upper == other.upper;
  }
};
using Loops = std::vector<Loop>;

/// The values that the counter of `loop` takes, as loop number `level`.
Condition iterationsOf(const Loop &loop, unsigned level);
/// The iterations of the first `depth` of `loops`, or of all of them.
Condition iterationsOf(const Loops &loops, unsigned depth = kMaxDepth);
/// What picks the iterations of `loop` out of those of `larger`.
Condition selectWithin(const Loop &loop, const Loop &larger, unsigned level);
/// The last value of the counter below `upper`, if that is a constant number of
/// steps from the start.
std::optional<Expr> lastValue(const Loop &loop, const Expr &upper);
/// The bounds that single constraints of `condition` put on loop `level`, in
/// terms of the loops around it.
Loop boundsIn(const Condition &condition, unsigned level);
/// Where `loop` has an iteration.
Clause runs(const Loop &loop);
/// Among the iterations of `loop`, as loop number `level`, the least and the
/// greatest: the closed forms of `lexmin` and `lexmax`.
Clause isFirstIteration(const Loop &loop, unsigned level);
Clause isLastIteration(const Loop &loop, unsigned level);

/// A buffer, or a register: an SSA value that goes from statement to statement.
struct Storage {
  Origin origin = Origin::Exclusive;
  bool isRegister = false;
  /// Set for a scalar that no other storage overlaps, and whose value never
  /// outlives an iteration of this many loops.
  std::optional<unsigned> scope = std::nullopt;
  /// Whether it may be replaced by an array over the loops of its scope.
  bool isExpandable = false;
  /// Of one element of that array, or of the buffer.
  unsigned bytes = 8;
  /// Whether a memref can hold a value of this register.
  bool fitsInMemory = false;
  /// A tensor must still bufferize, which limits how it may be carried.
  bool isTensor = false;
  /// Buffers of the same group, other than 0, do not overlap each other.
  unsigned distinctGroup = 0;
  /// The subscript along which cells are neighbours, if that is not the last.
  /// It steers cost only.
  std::optional<unsigned> rowSubscript = std::nullopt;
};

struct Access {
  /// Nothing for an access that may touch any buffer.
  std::optional<unsigned> storage;
  bool reads = true, writes = true;
  /// A subscript that is missing or unknown may have any value.
  std::vector<std::optional<Expr>> subscripts = {};
  /// Where, of its statement's instances, the access happens.
  Condition condition = {};
  /// The terms of the parameters in a subscript may wrap around, so it can be
  /// compared only with one that has the same.
  bool mayWrap = false;
};

/// What a statement does. Its expressions use the input's loop counters.
struct StatementBody {
  enum class Kind : uint8_t {
    /// Anything. It must run exactly once.
    General,
    /// Loads, stores and speculatable operations. No address comes from a
    /// register, so it cannot trap where its original does not.
    Simple,
    /// Computes registers, and may read memory or trap.
    Load,
    /// Computes registers and cannot trap.
    Pure,
    /// Gives a recurrence its first value: an invariant one, or the current
    /// value of the recurrence of an enclosing loop.
    Start,
  };
  Kind kind = Kind::General;
  std::vector<Access> accesses = {};
  /// The number of operations, for the cost model.
  unsigned size = 1;
  Datapath datapath = {};
  /// All threads must reach it together, so it keeps its loops and gets no
  /// guard.
  bool isConvergent = false;
  /// The same number for bodies that do the same wherever their counters agree.
  /// It is set only for a search that can merge them.
  std::optional<unsigned> codeNumber = std::nullopt;
};

enum class Placement : uint8_t {
  /// Once for each instance that it had.
  Once,
  /// In every iteration of the loops below it.
  Repeated,
  /// Not in the body: on the way into the loops below it.
  OnEntry,
};

/// `stride * multiple - rest`. Each part of that fits in an index, where the
/// products of the expanded sum might not.
struct StridedCounter {
  int64_t stride;
  Expr multiple, rest;
};

/// A body at its place in the loops as they are now.
struct Statement {
  /// The position of its body in the scop.
  unsigned id = 0;
  /// The statement's original induction variables, as expressions of the
  /// current loops.
  std::vector<Expr> counters = {};
  /// Which iterations of the loops around it run it.
  Condition domain = {};
  Placement placement = Placement::Once;
  /// The loops that `Storage::scope` counts, as expressions of the current
  /// loops. Empty if those are the input's; `reorder` makes them others.
  std::vector<Expr> scopeCounters = {};
  /// How to compute some of `counters`, by position. The range check sets it.
  std::map<unsigned, StridedCounter> strided = {};

  void substitute(const std::vector<Expr> &loops);
  /// How many of the current loops make up a scope of `scope` loops.
  unsigned depthOf(unsigned scope) const;
  /// The same for all the loops that were around the statement in the scop.
  unsigned ownDepth() const;
};

struct Node {
  enum class Kind : uint8_t { Statement, Loop, If };

  Node(Statement statement)
      : kind(Kind::Statement), statement(std::move(statement)) {}
  Node(Loop loop, std::vector<Node> children)
      : kind(Kind::Loop), loop(std::move(loop)), children(std::move(children)) {
  }
  Node(Condition condition, std::vector<Node> children)
      : kind(Kind::If), condition(std::move(condition)),
        children(std::move(children)) {}

  bool isLoop() const { return kind == Kind::Loop; }
  /// Whether this loop, or one inside it, has several child loops.
  bool hasFork() const;
  /// In the order of the text.
  void forEachStatement(const std::function<void(Statement &)> &visit);
  /// Substitutes in all bounds, conditions and statements.
  void substitute(const std::vector<Expr> &loops);

  Kind kind;
  Statement statement;
  Loop loop;
  Condition condition;
  std::vector<Node> children;
  /// Set if the input runs this only where a test on data has that value. Its
  /// statements make the test themselves, so this steers cost, never legality.
  std::optional<bool> dataTest;
};

/// What the input says of the iterations of one of its loops.
struct Parallelism {
  enum class Kind : uint8_t {
    None,
    /// An attribute says that they are independent. It may be dropped.
    Claimed,
    /// The loop is parallel, and must stay so.
    Required,
  };
  Kind kind = Kind::None;
  /// Of the operation, for messages.
  std::string name = {};
  /// Whether its counters name threads, so that it cannot merge with another.
  bool isMapped = false;
  bool hasReduction = false;
  /// Whether its bounds are operands, and not affine maps.
  bool takesValues = false;
};

struct Scop {
  Loops enclosing;
  /// What is known of the parameters and the enclosing counters.
  Condition context;
  unsigned numParameters = 0;
  std::vector<Storage> storages;
  std::vector<StatementBody> bodies;
  /// A loop.
  Node root = Statement();
  /// The bits of a counter, from the data layout.
  unsigned indexWidth = 64;
  /// Of the parameters. One that has none may be any index.
  std::vector<Interval> intervals;
  /// Whether two parameters are computed from one value, so that not all their
  /// pairs of values occur. It steers warnings only.
  bool areParametersRelated = false;
  /// By the numbers in `Loop::sources`. Empty if there is none.
  std::vector<Parallelism> parallelism;
  /// By the same numbers, for the loops with an HLS directive; 1 if pipelined.
  std::map<unsigned, unsigned> unrollFactors;
  /// The parameters that no affine map may use where the nest stands.
  std::vector<unsigned> nonAffineParameters;

  Interval intervalOf(unsigned parameter) const {
    return parameter < intervals.size() ? intervals[parameter]
                                        : Interval::ofWidth(indexWidth);
  }

  /// Whether a statement may end the program, or run for ever.
  bool mayNotReturn() const {
    return !storages.empty() && storages.back().origin == Origin::Progress;
  }

  /// 0 for a storage that has no scope.
  unsigned scopeOf(unsigned storage) const {
    return storages[storage].scope.value_or(0);
  }
  /// Whether `storage` starts afresh in the iterations of some loop of the
  /// nest, so that its accesses cannot be parted without expanding it.
  bool isPrivate(unsigned storage) const {
    return scopeOf(storage) > enclosing.size();
  }
  /// The loops whose iterations each have their own cell of `storage`, as far
  /// as a schedule is concerned.
  unsigned countOwnLoops(std::optional<unsigned> storage) const {
    return storage && isPrivate(*storage) && storages[*storage].isExpandable
               ? scopeOf(*storage)
               : 0;
  }
};

/// Thrown by a stage that cannot go on. The nest is then declined.
struct Refusal : std::runtime_error {
  enum class Cause : uint8_t { Nest, Budget, Overflow };

  explicit Refusal(const std::string &reason, const Loop *loop = nullptr)
      : std::runtime_error(reason) {
    if (loop && !loop->sources.empty())
      source = loop->sources.front();
  }
  Refusal(const std::string &reason, Cause cause)
      : std::runtime_error(reason), cause(cause) {}

  Cause cause = Cause::Nest;
  /// The input's loop that is the cause.
  std::optional<unsigned> source;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_SCOP_H

#ifndef POLYPERFECT_POLYHEDRAL_MODEL_PERFECTNEST_H
#define POLYPERFECT_POLYHEDRAL_MODEL_PERFECTNEST_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/Band.h"
#include "polyhedral/Model/GuardLog.h"
#include "polyhedral/Model/Schedule.h"
#include <algorithm>

namespace polyperfect::poly {

/// Neighbouring statements that run in the same iterations. A block is one
/// statement of the schedule tree, and has one guard.
struct Block {
  std::vector<BandStatement> statements;
  /// The iterations of the hull that must run it, one test for each loop.
  Condition required;
  /// Those that may, since a further run there changes nothing.
  Condition allowed;
  /// Holds in all required iterations and in allowed ones only.
  Condition guard;
};

/// A block, or an `if` around further nodes.
struct GuardNode {
  std::optional<unsigned> block;
  std::vector<Constraint> test = {};
  std::vector<GuardNode> then = {}, otherwise = {};
};

/// A register that is kept from one iteration to the next by the loops from
/// `level` on.
struct Carried {
  unsigned storage;
  unsigned level;
};

/// The memory that holds a scalar while a perfect nest runs. With no dimension
/// it is one cell.
struct Scratch : Expansion {
  /// The loop of the hull whose counter gives the first subscript.
  unsigned firstLoop = 0;
  /// Set if outer loops share the array because of `max-scratch-bytes`: the
  /// bytes that it would have taken, at least.
  std::optional<double> bytesRefused = std::nullopt;
  /// Whether they share it because it would grow faster than the data.
  bool wouldOutgrowData = false;
};

struct PerfectNest {
  /// The hull, from the outermost enclosing loop on.
  Loops loops;
  unsigned numEnclosing = 0;
  /// Tested once, around the whole nest.
  Condition entry;
  /// Each runs right before the loop whose position is its `level`.
  std::vector<BandStatement> starts;
  std::vector<Block> blocks;
  std::vector<Carried> carried;
  /// The innermost body: the blocks in order, without those that never run.
  std::vector<GuardNode> body;
  GuardLog guardLog = {};
  /// For those of `carried` that are not in `iter_args`.
  std::vector<Scratch> scratch = {};
  /// Whether the innermost loop's `iter_args` have no first value but those of
  /// `starts`. The others are then poison, which tells a consumer so.
  bool restartsInBody = false;
  /// The loops for which the input claims independent iterations, and that
  /// still have them.
  std::vector<unsigned> independentLevels = {};
  /// In a tree that keeps its forks, this many loops hold other code too, or
  /// stand outside `entry`. That is all of them for statements between loops.
  unsigned numOutside = 0;
  /// How many of those it has in common with the nest before it.
  unsigned numShared = 0;
  /// The registers that it writes and whose lives go on after it, each with the
  /// first of the loops that it lives through.
  std::vector<Carried> escaping = {};

  bool escapes(unsigned storage) const {
    return std::any_of(
        escaping.begin(), escaping.end(),
        [&](const Carried &one) { return one.storage == storage; });
  }
  /// The position of the outermost loop that holds this nest alone.
  unsigned getFirstOwnLoop() const {
    return std::max(numEnclosing, numOutside);
  }

  /// The starts, and then the statements of the blocks.
  template <typename Visit>
  void forEachStatement(Visit visit) {
    visitAll(*this, visit);
  }
  template <typename Visit>
  void forEachStatement(Visit visit) const {
    visitAll(*this, visit);
  }

private:
  template <typename Nest, typename Visit>
  static void visitAll(Nest &nest, Visit &visit) {
    for (auto &start : nest.starts)
      visit(start);
    for (auto &block : nest.blocks)
      for (auto &statement : block.statements)
        visit(statement);
  }
};

/// Perfect nests that run one after the other, with what they share.
struct Nests {
  Parameters parameters;
  std::vector<PerfectNest> nests;
  std::vector<Expansion> expansions;
};

/// The constraints in all tests of `body`.
unsigned countConstraints(const std::vector<GuardNode> &body);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_PERFECTNEST_H

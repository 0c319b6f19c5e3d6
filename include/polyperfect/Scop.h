// A nest's polyhedral model goes out, and a schedule comes back.
#ifndef POLYPERFECT_SCOP_H
#define POLYPERFECT_SCOP_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

/// A static control part. Its sets and maps are text that isl reads as it
/// stands, so a program may use any copy of isl, or none.
struct ScopDescription {
  struct Statement {
    /// `S0`, `S1`... Its coordinates are the counters of all loops around it.
    std::string name;
    mlir::Location location;
    /// None if it only passes values to `iter_args`.
    llvm::SmallVector<mlir::Operation *> operations;
  };
  /// A parameter, `p0`, `p1`..., or an array, `M0`, `M1`...
  struct Variable {
    std::string name;
    /// Null for a parameter that has a `definition`.
    mlir::Value value;
    /// In terms of earlier parameters, such as `p0 * p1`.
    std::string definition;
    /// A parameter's name in messages, which a schedule may use too: `arg3` for
    /// an argument, and else `s0`, `s1`...
    std::string size = {};
  };

  /// `{ : what holds of the parameters }`
  std::string context;
  /// `{ Statement[i] }`
  std::string domain;
  /// The order of the input, as a schedule tree.
  std::string schedule;
  /// `{ Statement[i] -> Array[cell] }`. `Memory[]` stands for any buffer.
  std::string reads, writes;
  /// `{ Source[i] -> Sink[j] }`: all that a schedule must respect.
  std::string dependences;

  std::vector<Statement> statements;
  std::vector<Variable> parameters, arrays;
};

/// Describes the nest at `root`, and changes nothing. Fails, with an error
/// emitted, if it has no polyhedral model.
mlir::FailureOr<ScopDescription> getScop(mlir::affine::AffineForOp root,
                                         const PerfectionOptions &options = {});

/// `perfectLoopNest`, with the statements of `getScop` in the order of
/// `schedule`: a tree or a union map in isl's syntax. It takes the place of
/// `options.schedule`. Fails, with an error emitted and the IR unchanged, if
/// the schedule is malformed or illegal.
mlir::FailureOr<PerfectionResult>
applySchedule(mlir::RewriterBase &rewriter, mlir::affine::AffineForOp root,
              llvm::StringRef schedule, const PerfectionOptions &options = {});

} // namespace polyperfect

#endif // POLYPERFECT_SCOP_H

// Runs a function of affine, scf, arith and memref operations on concrete
// inputs. Where it cannot know what would happen, it says so and never guesses.
// Most callers want `compareRuns` of Refutation.h.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_INTERPRETER_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_INTERPRETER_H

#include "Validate/Interpret/Scalar.h"

#include "Validate/Verdict/Verdict.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>
#include <string>
#include <vector>

namespace polyperfect::validate {

struct Inputs {
  /// Integer arguments, by position. Those left out are arbitrary.
  std::map<unsigned, int64_t> integers;
  /// The size of every dynamic dimension of a memref argument.
  int64_t dynamicExtent = 128;
  /// Decides all that is arbitrary: memory, floats, the results of calls. An
  /// even seed gives small non-negative numbers, fit to be subscripts.
  uint64_t seed = 0;
  /// Arguments of one element type share a buffer, unless they are `separate`
  /// or `llvm.noalias`.
  bool overlapping = false;
  std::vector<unsigned> separate;
  /// External calls read and overwrite all memory that the caller shares.
  bool meddling = false;
  /// The parallel loops of the transformed code start at their end.
  bool backwards = false;
};

/// The induction variables around an operation. An `scf.while` counts its
/// trips.
using Iteration = llvm::SmallVector<int64_t, 4>;

/// Where the cells of a memref lie in its buffer.
struct Layout {
  int64_t offset = 0;
  llvm::SmallVector<int64_t, 4> shape, strides;

  /// One more than the last position.
  int64_t getSpan() const;
};

struct Cell {
  Scalar value;
  mlir::Operation *writer = nullptr;
};

/// Memory is sparse: a cell that was never written is computed from the seed.
struct Storage {
  /// "%arg0" or "@table" for memory that the caller sees, else empty.
  std::string name;
  mlir::Type elementType;
  /// That of the first memref of it.
  Layout layout;
  /// By position.
  std::map<int64_t, Cell> written;
  enum class Content : uint8_t { Arbitrary, Unknown, Garbage };
  Content initial = Content::Garbage;
  uint64_t seed = 0;
  bool small = false;
  bool live = true;
  bool isConstant = false, canBeFreed = true;
  /// Whether code elsewhere may hold a pointer to it, and write through that.
  bool isShared = false;
  /// The operation that put the buffer on the heap, if any.
  mlir::Operation *heapAllocation = nullptr;

  Scalar readInitial(int64_t position) const;
  Cell read(int64_t position) const;
  /// "%arg0[1, 2]"
  std::string nameCell(int64_t position) const;
};

/// What the outside world sees: an external call, an unregistered operation,
/// a failed assertion, or the final return. A memref operand stands for a
/// digest of its content.
struct Event {
  mlir::Operation *op;
  llvm::SmallVector<Scalar> operands;
  /// A digest of the shared memory, if calls meddle.
  Scalar sharedMemory;
};

/// A store that changes memory which the caller sees, or an event.
struct Action {
  mlir::Operation *op;
  Iteration iteration;
  /// The buffer, if it is a store.
  std::optional<size_t> buffer;
  /// In the buffer, or else among the events.
  int64_t position;
  Scalar value;
};

/// A choice of a branch, a select or a loop.
struct Decision {
  enum class Kind : uint8_t { Branch, Start, Iteration, End };
  Kind kind;
  /// What the condition of a branch or a select was.
  bool holds;
  mlir::Operation *op;
  /// For a loop, it includes the iteration that runs or is left out.
  Iteration iteration;
  size_t actionsBefore;
};

struct Run {
  enum class End : uint8_t {
    Returned,
    /// It ended the program, by `exit` or a failed assertion.
    Exited,
    Trapped,
    Abandoned,
  };
  End end = End::Returned;
  /// Why and where the run stopped, unless it returned.
  std::string cause;
  mlir::Operation *stoppedAt = nullptr;
  /// An operation that may have been undefined, though the run went on.
  mlir::Operation *doubt = nullptr;
  /// If that is why it trapped.
  std::optional<Race> race;
  /// Where the run is, or stopped.
  Iteration iteration;
  std::vector<Storage> buffers;
  /// The buffer and the layout of each memref argument, by position.
  std::map<unsigned, std::pair<size_t, Layout>> arguments;
  std::vector<Event> events;
  /// Only if the run is traced.
  std::vector<Action> actions;
  std::vector<Decision> decisions;

  bool isDefined() const { return end == End::Returned || end == End::Exited; }
};

struct RunOptions {
  /// Where symbols are looked up if the function is detached.
  mlir::Operation *symbolScope = nullptr;
  /// Whether the bodies of callees may be read.
  bool followCalls = false;
  bool isTraced = false;
  /// The number of a decision of a traced run, which is made the other way.
  std::optional<size_t> reversed = std::nullopt;
  /// Any one run of the transformed code may show a difference. Of the original
  /// only those results count that all its runs have.
  bool isTransformed = false;

  RunOptions forTransformed() const {
    RunOptions other = *this;
    other.isTransformed = true;
    return other;
  }
};

/// Whether an external function is one of the C library's that never return.
bool endsProgram(mlir::FunctionOpInterface callee);

/// The value of an argument that is no memref.
Scalar makeArgumentValue(const Inputs &inputs, mlir::BlockArgument argument);

/// A result of the external call that is the `number`-th of the run, from 0.
Scalar makeCallResult(const Inputs &inputs, size_t number, size_t position,
                      mlir::Type type);

/// Runs `function`, and takes the operations executed off `steps`. The run is
/// abandoned when they are spent, or at an operation that is not understood.
Run interpret(mlir::FunctionOpInterface function, const Inputs &inputs,
              const RunOptions &options, uint64_t &steps);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_INTERPRETER_H

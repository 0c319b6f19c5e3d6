// Runs a function of affine, scf, arith and memref operations on concrete
// inputs. Where it cannot know what would happen, it says so and never guesses.
// Most callers want `compareRuns` of Refutation.h.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_INTERPRETER_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_INTERPRETER_H

#include "Validate/Interpret/Scalar.h"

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
  /// Arguments of one element type share a buffer, unless `llvm.noalias`.
  bool overlapping = false;
  /// External calls read and overwrite all memory that the caller shares.
  bool meddling = false;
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
  llvm::SmallVector<int64_t> shape;
  /// By row-major position.
  std::map<int64_t, Cell> written;
  enum class Content : uint8_t { Arbitrary, Unknown, Undefined };
  Content initial = Content::Undefined;
  uint64_t seed = 0;
  bool small = false;
  bool live = true;
  /// Whether code elsewhere may hold a pointer to it, and write through that.
  bool isShared = false;
  /// The operation that put the buffer on the heap, if any.
  mlir::Operation *heapAllocation = nullptr;

  Scalar readInitial(int64_t position) const;
  Cell read(int64_t position) const;
};

/// What the outside world sees: an external call, an unregistered operation,
/// or the final return. A memref operand stands for a digest of its content.
struct Event {
  mlir::Operation *op;
  llvm::SmallVector<Scalar> operands;
  /// A digest of the shared memory, if calls meddle.
  Scalar sharedMemory;
};

struct Run {
  enum class End : uint8_t { Returned, Trapped, Abandoned };
  End end = End::Returned;
  /// Why and where the run stopped, unless it returned.
  std::string cause;
  mlir::Operation *stoppedAt = nullptr;
  std::vector<Storage> buffers;
  std::vector<Event> events;
};

struct RunOptions {
  /// Where symbols are looked up if the function is detached.
  mlir::Operation *symbolScope = nullptr;
  /// Whether the bodies of callees may be read.
  bool followCalls = false;
};

/// Runs `function`, and takes the operations executed off `steps`. The run is
/// abandoned when they are spent, or at an operation that is not understood.
Run interpret(mlir::FunctionOpInterface function, const Inputs &inputs,
              const RunOptions &options, uint64_t &steps);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_INTERPRETER_H

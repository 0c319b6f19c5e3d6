// The native half of same_result.py, loaded by mlir-runner. It makes up inputs,
// calls a function on them, and prints a digest of everything that it did.
//
// Values cross between MLIR and this file through numbered slots, described by
// the signatures that native_driver.py writes.

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <sys/time.h>
#include <vector>

namespace {

constexpr int64_t kDynamic = INT64_MIN;
constexpr int kSlots = 64, kSlotWords = 32;
constexpr int kRuns = 64, kRunsWithoutSizes = 12;
/// Larger than any size argument, so that most runs stay in bounds.
constexpr int64_t kRoomyExtent = 16;
/// Room around a buffer for the accesses that are not bounds-checked.
constexpr int64_t kMarginElements = 64;
constexpr int64_t kMaxBytesSeenByCall = 1 << 16;

struct Type {
  char kind = 'i'; // 'i' or 'f'
  int bits = 0;
  int rank = -1; // -1 for a scalar
  bool noAlias = false;
  int64_t offset = 0;
  std::vector<int64_t> shape, strides;

  int64_t bytes() const { return (bits + 7) / 8; }
  bool isMemRef() const { return rank >= 0; }
};

struct Signature {
  std::string name;
  std::vector<Type> arguments, results;

  explicit Signature(const char *text) {
    std::istringstream words(text);
    words >> name;
    for (std::vector<Type> *types : {&arguments, &results}) {
      size_t count = 0;
      words >> count;
      types->resize(count);
      for (Type &type : *types) {
        words >> type.kind >> type.bits >> type.rank >> type.noAlias >>
            type.offset;
        for (std::vector<int64_t> *list : {&type.shape, &type.strides}) {
          list->resize(std::max(type.rank, 0));
          for (int64_t &number : *list)
            words >> number;
        }
      }
    }
  }
};

/// A slot that holds a memref, in the layout of MLIR's LLVM lowering.
struct Descriptor {
  char *allocated, *aligned;
  int64_t offset;
  int64_t shapeThenStrides[kSlotWords - 3];
};

struct Block {
  Type type;
  char *start;
  int64_t elements;
};

uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15 + 1;
  return state ^ (state >> 29);
}

/// The state of one call of the function under test.
struct Run {
  int number = 0;
  uint64_t random = 0, calls = 0;
  std::string inputs;
  std::vector<Block> blocks;
  std::vector<std::vector<char>> storage;
  std::map<void *, std::vector<char>> heap;
  /// Freed blocks are kept, so that no address is used twice in a run.
  std::map<const char *, std::vector<char>> freed;

  int64_t between(int64_t low, int64_t high) {
    random = mix(random, 0);
    return low + static_cast<int64_t>((random >> 8) % (high - low + 1));
  }

  /// Integers are small, so that they can serve as indices and divisors.
  /// Floats are inexact, so that a reassociation shows.
  void fill(const Type &type, char *place) {
    if (type.kind == 'f') {
      double wide = 0.25 + static_cast<double>(between(0, 9972)) / 9973;
      auto narrow = static_cast<float>(wide);
      std::memcpy(place, type.bits == 64 ? static_cast<void *>(&wide) : &narrow,
                  type.bytes());
      return;
    }
    int64_t value = type.bits == 1    ? between(0, 1)
                    : number % 4 == 3 ? between(-3, 11)
                    : number % 4 == 2 ? between(0, 3)
                                      : between(1, 7);
    std::memcpy(place, &value, type.bytes());
  }

  void addBlock(const Type &type, char *start, int64_t elements) {
    for (int64_t i = 0; i < elements; ++i)
      fill(type, start + i * type.bytes());
    blocks.push_back({type, start, elements});
  }
};

Descriptor slots[kSlots];
Run current;
sigjmp_buf escape;
/// Null if the program ended itself, which is defined behaviour.
const char *trapCause;

[[noreturn]] void trap(const char *cause) {
  trapCause = cause;
  siglongjmp(escape, 1);
}

[[noreturn]] void endProgram() { trap(nullptr); }

void onSignal(int number) {
  trap(number == SIGVTALRM ? "timeout" : strsignal(number));
}

void catchSignals() {
  static char stack[1 << 16];
  stack_t alternate = {stack, 0, sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK;
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGVTALRM})
    sigaction(number, &action, nullptr);
}

/// All NaNs count as one value.
uint64_t readElement(const Type &type, const char *place) {
  uint64_t word = 0;
  std::memcpy(&word, place, type.bytes());
  if (type.kind == 'i')
    return type.bits == 1 ? word & 1 : word;
  double wide;
  float narrow;
  std::memcpy(&wide, &word, sizeof wide);
  std::memcpy(&narrow, &word, sizeof narrow);
  return std::isnan(type.bits == 64 ? wide : narrow) ? UINT64_MAX : word;
}

uint64_t digestBlock(const Block &block) {
  uint64_t digest = 0;
  int64_t i = 0;
  // Each external call digests all memory, so 32-bit elements go in pairs.
  for (; block.type.bits == 32 && i + 1 < block.elements; i += 2) {
    uint32_t pair[2];
    std::memcpy(pair, block.start + i * 4, sizeof pair);
    for (uint32_t &word : pair)
      if (block.type.kind == 'f' && (word & 0x7fffffff) > 0x7f800000)
        word = UINT32_MAX;
    digest = mix(digest, uint64_t{pair[0]} << 32 | pair[1]);
  }
  for (; i < block.elements; ++i)
    digest = mix(digest,
                 readElement(block.type, block.start + i * block.type.bytes()));
  return digest;
}

template <typename Visit>
void forEachElement(const Type &type, const Descriptor &memref, int dimension,
                    int64_t position, Visit visit) {
  if (dimension == type.rank)
    return visit(memref.aligned + (memref.offset + position) * type.bytes());
  int64_t stride = memref.shapeThenStrides[type.rank + dimension];
  for (int64_t i = 0; i < memref.shapeThenStrides[dimension]; ++i)
    forEachElement(type, memref, dimension + 1, position + i * stride, visit);
}

uint64_t digestSlots(const std::vector<Type> &types, uint64_t digest) {
  for (size_t i = 0; i < types.size(); ++i) {
    auto add = [&](const char *place) {
      digest = mix(digest, readElement(types[i], place));
    };
    if (types[i].isMemRef())
      forEachElement(types[i], slots[i], 0, 0, add);
    else
      add(reinterpret_cast<const char *>(&slots[i]));
  }
  return digest;
}

/// Chooses the dynamic parts of a memref. Returns the elements that it spans.
int64_t chooseLayout(const Type &type, Descriptor &memref) {
  memref.offset = type.offset == kDynamic ? current.between(0, 2) : type.offset;
  int64_t span = 1, dense = 1;
  for (int d = type.rank - 1; d >= 0; --d) {
    int64_t extent = type.shape[d];
    if (extent == kDynamic) {
      extent = current.number % 5 == 4 ? current.between(0, 7) : kRoomyExtent;
      current.inputs +=
          " dim" + std::to_string(d) + "=" + std::to_string(extent);
    }
    int64_t stride = type.strides[d] == kDynamic ? dense : type.strides[d];
    memref.shapeThenStrides[d] = extent;
    memref.shapeThenStrides[type.rank + d] = stride;
    span += std::max<int64_t>(extent - 1, 0) * std::abs(stride);
    dense = stride * extent;
  }
  return memref.offset + span;
}

/// The first runs give all sizes one value, from -1 up; the rest mix them.
int64_t chooseSize(const Type &type) {
  if (type.bits == 1)
    return current.between(0, 1);
  if (current.number < 10)
    return current.number - 1;
  return current.between(-1, current.number % 8 == 0 ? 13 : 7);
}

void makeArguments(const std::vector<Type> &types, bool overlap) {
  // Arguments with the same key share a block.
  std::map<int, std::vector<size_t>> groups;
  std::vector<int64_t> spans(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const Type &type = types[i];
    if (type.isMemRef()) {
      spans[i] = chooseLayout(type, slots[i]);
      bool shares = overlap && !type.noAlias;
      groups[shares ? -(type.kind * 128 + type.bits) : static_cast<int>(i)]
          .push_back(i);
    } else if (type.kind == 'f') {
      current.fill(type, reinterpret_cast<char *>(&slots[i]));
    } else {
      int64_t size = chooseSize(type);
      std::memcpy(&slots[i], &size, sizeof size);
      current.inputs += " arg" + std::to_string(i) + "=" + std::to_string(size);
    }
  }
  for (const auto &[key, members] : groups) {
    const Type &type = types[members.front()];
    int64_t elements = 0;
    for (size_t i : members)
      elements = std::max(elements, spans[i] + 2 * kMarginElements);
    char *start = current.storage.emplace_back(elements * type.bytes()).data();
    current.addBlock(type, start, elements);
    bool shifts = members.size() > 1 && current.number % 2 == 1;
    for (size_t i : members)
      slots[i].allocated = slots[i].aligned =
          start + (kMarginElements + (shifts ? current.between(0, 2) : 0)) *
                      type.bytes();
    if (members.size() > 1)
      current.inputs += " overlapping";
  }
}

bool hasSizes(const Signature &signature) {
  return std::any_of(signature.arguments.begin(), signature.arguments.end(),
                     [](const Type &type) {
                       return !type.isMemRef() ||
                              std::count(type.shape.begin(), type.shape.end(),
                                         kDynamic);
                     });
}

std::string observe(void (*call)(), const Signature &signature) {
  if (sigsetjmp(escape, 1))
    return trapCause ? std::string("trap: ") + trapCause
                     : "results=none calls=" + std::to_string(current.calls);
  call();
  uint64_t memory = 0;
  for (const Block &block : current.blocks)
    memory = mix(memory, digestBlock(block));
  return "results=" + std::to_string(digestSlots(signature.results, 0)) +
         " memory=" + std::to_string(memory) +
         " calls=" + std::to_string(current.calls) +
         " leaks=" + std::to_string(!current.heap.empty());
}

} // namespace

extern "C" {

void *harnessSlots() { return slots; }

/// Prints one line for each run of `call`: function, inputs, outcome.
void harnessDrive(void (*call)(), const char *text, int32_t distinctArgs,
                  int32_t seconds) {
  Signature signature(text);
  catchSignals();
  itimerval limit = {{0, 0}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  int runs = hasSizes(signature) ? kRuns : kRunsWithoutSizes;
  for (int number = 0; number < runs; ++number) {
    current = Run();
    current.number = number;
    current.random = mix(1, number);
    makeArguments(signature.arguments, !distinctArgs && number % 3 == 2);
    std::string outcome = observe(call, signature);
    std::printf("%s\trun %d:%s\t%s\n", signature.name.c_str(), number,
                current.inputs.c_str(), outcome.c_str());
    if (outcome == "trap: timeout")
      break;
  }
  limit = {};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  std::fflush(stdout);
}

/// Makes the globals in the slots part of the input and of the outcome.
void harnessAdoptGlobals(const char *text) {
  Signature signature(text);
  for (size_t i = 0; i < signature.arguments.size(); ++i) {
    int64_t elements = 1;
    for (int64_t extent : signature.arguments[i].shape)
      elements *= extent;
    current.addBlock(signature.arguments[i], slots[i].aligned, elements);
  }
}

/// Stands for an external function, which may read and change any memory that
/// is not local. What it writes and returns depends on all calls so far. One
/// that is named `exit` does not return.
void harnessExternal(const char *text) {
  Signature signature(text);
  for (char letter : signature.name)
    current.calls = mix(current.calls, letter);
  current.calls = digestSlots(signature.arguments, current.calls);
  for (const Block &block : current.blocks) {
    int64_t bytes = block.elements * block.type.bytes();
    if (bytes == 0 || bytes > kMaxBytesSeenByCall)
      continue;
    current.calls = mix(current.calls, digestBlock(block));
    std::memmove(block.start, block.start + block.type.bytes(),
                 bytes - block.type.bytes());
    current.fill(block.type, block.start + bytes - block.type.bytes());
  }
  if (signature.name == "exit")
    endProgram();
  current.random = current.calls;
  for (size_t i = 0; i < signature.arguments.size(); ++i) {
    const Type &type = signature.arguments[i];
    if (type.isMemRef())
      forEachElement(type, slots[i], 0, 0,
                     [&](char *place) { current.fill(type, place); });
  }
  for (size_t i = 0; i < signature.results.size(); ++i)
    current.fill(signature.results[i], reinterpret_cast<char *>(&slots[i]));
}

void harnessCheckIndex(int64_t index, int64_t extent) {
  if (index < 0 || index >= extent)
    trap("access out of bounds");
}

void harnessCheckDivisor(int64_t divisor) {
  if (divisor == 0)
    trap("division by zero");
}

/// Checks one dimension of a view.
void harnessCheckSlice(int64_t offset, int64_t size, int64_t stride,
                       int64_t extent) {
  if (size == 0)
    return;
  harnessCheckIndex(offset, extent);
  harnessCheckIndex(offset + (size - 1) * stride, extent);
}

void harnessCheckLive(const char *place) {
  auto after = current.freed.upper_bound(place);
  if (after == current.freed.begin())
    return;
  const auto &[start, bytes] = *std::prev(after);
  if (place < start + bytes.size())
    trap("access to freed memory");
}

void harnessCheckAlignment(uintptr_t address, uint64_t alignment) {
  if (address % alignment != 0)
    trap("misaligned access");
}

/// `next` is the next value of a loop's counter, which must not wrap.
void harnessCheckCounter(int64_t next, int64_t greatest) {
  if (next > greatest)
    trap("overflow of a counter");
}

void harnessAssert(int64_t holds) {
  if (!holds)
    endProgram();
}

// NOLINTBEGIN(readability-identifier-naming): MLIR chooses these names.
void *_mlir_memref_to_llvm_alloc(uint64_t size) {
  if (size > uint64_t{1} << 30)
    trap("allocation of a negative or huge size");
  std::vector<char> bytes(size + 1, 0x55);
  void *start = bytes.data();
  current.heap.emplace(start, std::move(bytes));
  return start;
}

/// Keeps and spoils the memory, so that a later use changes the outcome.
void _mlir_memref_to_llvm_free(void *start) {
  auto entry = current.heap.extract(start);
  if (!entry)
    trap("bad deallocation");
  std::fill(entry.mapped().begin(), entry.mapped().end(), 0x33);
  current.freed.emplace(static_cast<char *>(start), std::move(entry.mapped()));
}
// NOLINTEND(readability-identifier-naming)

} // extern "C"

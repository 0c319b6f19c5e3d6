#include "Exchange/TargetFile.h"

#include "Files/JsonFile.h"

#include "llvm/ADT/StringExtras.h"

using namespace polyperfect;
using llvm::StringRef;
using poly::Machine;
namespace json = llvm::json;

static constexpr int kTargetFormatVersion = 1;
/// Sums of latencies must fit in 32 bits.
static constexpr uint64_t kMaxLatency = 10'000, kMaxCount = 1'000'000'000;
static constexpr uint64_t kMaxCacheBytes = uint64_t(1) << 50;
static constexpr size_t kMaxCaches = 8;

/// In the order of `poly::Unit`.
static constexpr std::array<llvm::StringLiteral, poly::kNumUnits> kUnitNames = {
    "integer",        "integer_multiply",
    "integer_divide", "float_add",
    "float_multiply", "float_divide",
    "float_compare",  "square_root",
    "function",       "load",
    "store"};

namespace {

/// Reads the members of one object, and keeps the first fault of all objects.
class MemberReader {
public:
  /// `path` ends with the dot before the name of a member.
  MemberReader(json::Object object, std::string path, std::string &fault)
      : object(std::move(object)), path(std::move(path)), fault(fault) {}

  void fail(const llvm::Twine &name, const llvm::Twine &cause) {
    if (fault.empty())
      fault = ("member \"" + path + name + "\" " + cause).str();
  }

  std::optional<json::Value> take(StringRef name) {
    known.push_back(name);
    json::Value *found = object.get(name);
    return found ? std::optional(std::move(*found)) : std::nullopt;
  }

  void read(StringRef name, uint64_t &number, uint64_t least, uint64_t most) {
    if (std::optional<json::Value> value = take(name))
      number = uint64_t(value->getAsInteger().value_or(-1));
    if (number < least || number > most)
      fail(name, "must be an integer from " + llvm::Twine(least) + " to " +
                     llvm::Twine(most));
  }

  /// The position of its value in `choices`.
  std::optional<size_t> choose(StringRef name,
                               llvm::ArrayRef<StringRef> choices) {
    std::optional<json::Value> value = take(name);
    for (size_t k = 0; value && k < choices.size(); ++k)
      if (value->getAsString() == choices[k])
        return k;
    if (value)
      fail(name, "must be one of: " + llvm::join(choices, ", "));
    return std::nullopt;
  }

  /// Calls `read` on the object `value`, which is the member `name`.
  void enter(const std::string &name, json::Value &value,
             llvm::function_ref<void(MemberReader &)> read) {
    if (!value.getAsObject())
      return fail(name, "must be an object");
    MemberReader inner(std::move(*value.getAsObject()), path + name + ".",
                       fault);
    read(inner);
    inner.rejectOthers();
  }

  void rejectOthers() {
    llvm::SmallVector<StringRef> others;
    for (const auto &member : object)
      if (!llvm::is_contained(known, StringRef(member.first)))
        others.push_back(member.first);
    if (!others.empty())
      fail(*llvm::min_element(others),
           "is unknown; expected one of: " + llvm::join(known, ", "));
  }

private:
  json::Object object;
  std::string path;
  std::string &fault;
  llvm::SmallVector<StringRef> known;
};

} // namespace

static void readCaches(MemberReader &members, json::Value &list,
                       Machine &machine) {
  json::Array *items = list.getAsArray();
  if (!items || items->size() > kMaxCaches)
    return members.fail("caches",
                        "must be a list of at most " + llvm::Twine(kMaxCaches));
  machine.caches.assign(items->size(), {0, 64, UINT64_MAX});
  for (size_t k = 0; k < items->size(); ++k)
    members.enter("caches[" + std::to_string(k) + "]", (*items)[k],
                  [&](MemberReader &cache) {
                    cache.read("bytes", machine.caches[k].bytes, 1,
                               kMaxCacheBytes);
                    cache.read("line_bytes", machine.caches[k].lineBytes, 1,
                               kMaxCacheBytes);
                    cache.read("miss_cycles", machine.caches[k].missCycles, 0,
                               kMaxLatency);
                    cache.read("burst_cycles", machine.caches[k].burstCycles, 0,
                               kMaxLatency);
                  });
}

llvm::Expected<Machine> polyperfect::readTargetFile(StringRef path) {
  llvm::Expected<json::Object> root = readJsonFile(path, kTargetFormatVersion);
  if (!root)
    return root.takeError();
  std::string fault;
  MemberReader members(std::move(*root), "", fault);
  members.take("format_version");
  std::array<StringRef, 3> bases = {"cgra", "hls", "cpu"};
  Machine machine =
      poly::findMachine(bases[members.choose("base", bases).value_or(0)])
          .value_or(Machine());
  if (auto rule =
          members.choose("pipelines", {"perfect", "rectangular", "innermost"}))
    machine.pipelines = Machine::Pipelines(*rule);
  members.read("ports", machine.ports, 0, kMaxCount);
  members.read("operations_per_cycle", machine.operationsPerCycle, 0,
               kMaxCount);
  members.read("launch_cycles", machine.launchCycles, 0, kMaxCount);
  members.read("vector_bytes", machine.vectorBytes, 0, kMaxCount);
  members.read("nominal_size", machine.nominalSize, 1, kMaxCount);
  if (std::optional<json::Value> latencies = members.take("latencies"))
    members.enter("latencies", *latencies, [&](MemberReader &units) {
      for (size_t k = 0; k < kUnitNames.size(); ++k)
        units.read(kUnitNames[k], machine.latencies[k], 0, kMaxLatency);
    });
  if (std::optional<json::Value> caches = members.take("caches"))
    readCaches(members, *caches, machine);
  members.rejectOthers();
  if (machine.isCgra() && !machine.caches.empty())
    members.fail("caches", "needs a \"base\" of hls or cpu");
  if (machine.kind != Machine::Kind::Cpu && machine.vectorBytes > 0)
    members.fail("vector_bytes", "needs a \"base\" of cpu");
  if (!fault.empty())
    return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                   llvm::Twine(fault));
  return machine;
}

#include "Driver/ImportSchedules.h"

#include "Driver/ScopNames.h"
#include "Exchange/LegalityFile.h"

#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace polyperfect;

/// Finds a scop that is in `scope` by its name, but in none of its functions.
/// While a pass runs on one function, it may read the names of its siblings,
/// but not look into other modules.
static std::optional<std::string>
findUnknownScop(const ScopFile &file, Operation *scope, bool seesAll) {
  llvm::StringSet<> known;
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (function)
      known.insert(getQualifiedName(function));
    return function || (op != scope && !seesAll) ? WalkResult::skip()
                                                 : WalkResult::advance();
  });
  std::string prefix =
      scope->getParentOp() ? getQualifiedName(scope) + "::" : "";
  for (const auto &[name, given] : file) {
    auto [function, number] = StringRef(name).rsplit('#');
    StringRef inside = function;
    if (name != kOnlyScop && inside.consume_front(prefix) &&
        (seesAll || !inside.contains("::")) &&
        (number.empty() || !known.contains(function)))
      return "the scop " + name +
             " does not exist; a name is that of a function, '#' and a number";
  }
  return std::nullopt;
}

std::shared_ptr<const ScopFile>
ScheduleImporter::load(Operation *op, const std::string &path) {
  bool isNested = isa<FunctionOpInterface>(op) && op->getParentOp();
  Operation *scope = isNested ? op->getParentOp() : op;
  llvm::sys::fs::file_status status;
  bool hasStatus = !llvm::sys::fs::status(path, status);
  std::scoped_lock lock(mutex);
  if (isNested && hasStatus && scope == lastScope &&
      status.getLastModificationTime() == lastWritten)
    return lastFile;
  llvm::Expected<ScopFile> read = readScopFile(path);
  if (std::optional<std::string> fault =
          read ? findUnknownScop(*read, scope, !isNested)
               : toString(read.takeError())) {
    emitError(UnknownLoc::get(op->getContext()))
        << "cannot use the schedules in '" << path << "': " << *fault;
    return nullptr;
  }
  lastScope = scope;
  lastWritten = status.getLastModificationTime();
  return lastFile = std::make_shared<const ScopFile>(std::move(*read));
}

namespace {

/// Imports the schedules of one function.
class FunctionImport {
public:
  FunctionImport(const ScopFile &file, Resolver &resolver,
                 std::vector<LegalityVerdict> *verdicts)
      : file(file), resolver(resolver), options(resolver.options),
        verdicts(verdicts) {}

  /// Throws an `Obstacle` for a bad attribute.
  LogicalResult run(FunctionOpInterface function) {
    std::vector<NamedNest> nests = nameNests(function, resolver);
    AsmState values(function,
                    OpPrintingFlags().assumeVerified().useLocalScope());
    bool isUsable = true;
    llvm::StringSet<> names;
    for (const NamedNest &nest : nests) {
      names.insert(nest.name);
      if (auto given = file.find(nest.name); given != file.end())
        isUsable &= succeeded(add(nest, given->second, values));
      else if (verdicts && !nest.isSkipped)
        emitRemark(nest.loop->getLoc())
            << "'" << options.schedule << "' has no schedule for " << nest.name;
    }
    std::string own = getQualifiedName(function);
    for (auto scop = file.lower_bound(own + "#");
         scop != file.end() && StringRef(scop->first).starts_with(own + "#");
         ++scop)
      if (StringRef(scop->first).rsplit('#').first == own &&
          !names.contains(scop->first))
        return emitError(function.getLoc())
               << "cannot use the schedules in '" << options.schedule
               << "': the scop " << scop->first
               << " does not exist; the number of nests in this function is "
               << nests.size();
    DenseMap<Operation *, LoopTree> trees;
    for (const WorkItem &item : collectWorklist(function, resolver))
      if (!item.isSkipped && resolver.schedules.contains(item.loop))
        trees.try_emplace(item.loop, item.loop, item.request);
    for (const NamedNest &nest : nests) {
      auto tree = trees.find(nest.loop);
      if (resolver.schedules.contains(nest.loop) &&
          (tree == trees.end() ||
           tree->second.getLevels() !=
               LoopTree(nest.loop, nest.request).getLevels()))
        return emitError(nest.loop->getLoc())
               << "cannot use " << file.find(nest.name)->second.title
               << ": polyperfect.skip, siblings=keep or a directive gives the "
                  "nest other loops than those of the scop";
    }
    return success(isUsable);
  }

private:
  LogicalResult add(const NamedNest &nest, GivenSchedule given,
                    AsmState &values) {
    renumber(given, nest.loop, nest.request, values);
    LegalityVerdict *details = nullptr;
    if (verdicts) {
      details = &verdicts->emplace_back(LegalityVerdict{nest.loop->getLoc()});
      details->function = StringRef(nest.name).rsplit('#').first;
      details->scop = nest.name;
    }
    ScheduleAnswer answer =
        checkSchedule(nest.loop, nest.request, given, details);
    if (answer == ScheduleAnswer::Rejected)
      return failure();
    if (answer == ScheduleAnswer::Legal || options.siblings == Siblings::Keep)
      resolver.schedules[nest.loop] = given.text.schedule;
    return success();
  }

  const ScopFile &file;
  Resolver &resolver;
  const PerfectionOptions &options;
  std::vector<LegalityVerdict> *verdicts;
};

} // namespace

/// `given`, as the schedule of the one nest in `op`. A pass that runs on each
/// function cannot count the nests of the others. Throws an `Obstacle`.
static ScopFile nameOnlyScop(const GivenSchedule &given, Operation *op,
                             const Resolver &resolver) {
  ScopFile file;
  for (FunctionOpInterface function : findFunctions(op))
    for (const NamedNest &nest : nameNests(function, resolver))
      if (!nest.isSkipped)
        file.emplace(nest.name, given);
  if (file.size() > 1)
    throw Obstacle{op->getLoc(),
                   "cannot use " + given.title + ": there are " +
                       std::to_string(file.size()) +
                       " nests, so it needs a file of scops, with a name such "
                       "as " +
                       file.begin()->first};
  if (file.empty() && !(isa<FunctionOpInterface>(op) && op->getParentOp()))
    throw Obstacle{op->getLoc(), "cannot use " + given.title +
                                     ": there is no nest of affine.for"};
  return file;
}

LogicalResult
ScheduleImporter::import(Operation *op, Resolver &resolver,
                         std::vector<LegalityVerdict> *verdicts) try {
  std::shared_ptr<const ScopFile> scops = load(op, resolver.options.schedule);
  if (!scops)
    return failure();
  if (auto only = scops->find(kOnlyScop); only != scops->end())
    scops = std::make_shared<const ScopFile>(
        nameOnlyScop(only->second, op, resolver));
  bool isUsable = true;
  for (FunctionOpInterface function : findFunctions(op))
    isUsable &=
        succeeded(FunctionImport(*scops, resolver, verdicts).run(function));
  return success(isUsable);
} catch (const Obstacle &obstacle) {
  return emitError(obstacle.location, obstacle.reason);
}

#include "Transforms/ImportSchedules.h"

#include "Transforms/ScopNames.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace polyperfect;

void ImportedSchedules::bind(std::vector<WorkItem> &worklist) const {
  for (WorkItem &item : worklist) {
    auto text = texts.find(item.loop);
    if (text != texts.end())
      item.options.schedule = text->second;
    else if (hasScheduleFile(item.options))
      item.options.schedule = "original";
  }
}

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
    if (inside.consume_front(prefix) && (seesAll || !inside.contains("::")) &&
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
  FunctionImport(const ScopFile &file, const PerfectionOptions &options,
                 bool isVerbose, ImportedSchedules &imported)
      : file(file), options(options), isVerbose(isVerbose), imported(imported) {
  }

  LogicalResult run(FunctionOpInterface function) {
    FailureOr<std::vector<NamedNest>> nests = nameNests(function, options);
    if (failed(nests))
      return failure();
    auto collected = collectWorklist(function, options);
    if (auto *error = std::get_if<Obstacle>(&collected))
      return emitError(error->location, error->reason);
    DenseMap<Operation *, const WorkItem *> items;
    for (const WorkItem &item : std::get<std::vector<WorkItem>>(collected))
      items[item.loop] = &item;

    bool isUsable = true;
    llvm::StringSet<> names;
    for (const NamedNest &nest : *nests) {
      names.insert(nest.name);
      if (auto given = file.find(nest.name); given != file.end())
        isUsable &=
            succeeded(add(nest, items.lookup(nest.loop), given->second));
      else if (isVerbose && !nest.isSkipped)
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
               << nests->size();
    return success(isUsable);
  }

private:
  static bool hasSameLevels(const WorkItem &a, const WorkItem &b) {
    auto treeOf = [](const WorkItem &item) {
      return LoopTree(item.loop, item.options.siblings == Siblings::Keep,
                      item.options);
    };
    return treeOf(a).getLevels() == treeOf(b).getLevels();
  }

  /// `item` is what the pass will do at the root of `nest`, if anything.
  LogicalResult add(const NamedNest &nest, const WorkItem *item,
                    const GivenSchedule &given) {
    ScheduleAnswer answer =
        checkSchedule(nest.loop, nest.options, given, isVerbose);
    if (answer == ScheduleAnswer::Rejected)
      return failure();
    if (isVerbose)
      emitRemark(nest.loop->getLoc())
          << given.title << " is legal for all sizes";
    if (answer == ScheduleAnswer::Original)
      return success();
    if (!item || item->isSkipped || !hasSameLevels(nest, *item))
      return emitError(nest.loop->getLoc())
             << "cannot use " << given.title
             << ": polyperfect.skip, siblings=keep, loops=all or a directive "
                "gives the nest other loops than those of the scop";
    imported.texts[nest.loop] = given.text.schedule;
    return success();
  }

  const ScopFile &file;
  const PerfectionOptions &options;
  bool isVerbose;
  ImportedSchedules &imported;
};

} // namespace

FailureOr<ImportedSchedules>
ScheduleImporter::import(Operation *op, const PerfectionOptions &options,
                         bool isVerbose) {
  std::shared_ptr<const ScopFile> scops = load(op, options.schedule);
  if (!scops)
    return failure();
  ImportedSchedules imported;
  bool isUsable = true;
  for (FunctionOpInterface function : findFunctions(op))
    isUsable &= succeeded(
        FunctionImport(*scops, options, isVerbose, imported).run(function));
  if (!isUsable)
    return failure();
  return imported;
}

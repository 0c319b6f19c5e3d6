#include "Exchange/NestScop.h"

#include "Analysis/SizeNames.h"
#include "Backstop.h"
#include "Exchange/LegalityFile.h"
#include "polyhedral/Schedule/IslText.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AsmState.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace polyperfect;

static std::variant<NestModel, Obstacle> readNest(Operation *root,
                                                  const NestRequest &request) {
  LoopTree tree(root, request);
  if (!tree.isAffine())
    return Obstacle{root->getLoc(), "not all of its loops are affine.for"};
  return buildModel(tree, request);
}

/// The last operation is the one that the others serve, such as a store.
static Location locate(const StatementCode &code) {
  return code.ops.empty() ? code.location : code.ops.back()->getLoc();
}

static void addVariables(const NestModel &model, ScopDescription &scop) {
  std::vector<std::string> sizes = nameSizes(model.symbols);
  for (auto [k, symbol] : llvm::enumerate(model.symbols))
    scop.parameters.push_back({"p" + std::to_string(k), symbol.value,
                               symbol.value ? "" : symbol.printTerm(),
                               sizes[k]});
  Operation *top = model.anchor;
  while (top->getParentOp())
    top = top->getParentOp();
  for (auto [k, value] : llvm::enumerate(model.storageValues))
    // A global that only a callee names has no value in this function.
    if (value &&
        !top->isAncestor(mlir::Value(value).getParentRegion()->getParentOp()))
      scop.arrays.push_back(
          {"M" + std::to_string(k), nullptr,
           "@" + value.getDefiningOp<memref::GetGlobalOp>().getName().str()});
    else if (value)
      scop.arrays.push_back({"M" + std::to_string(k), value, ""});
}

std::variant<ScopDescription, Obstacle>
polyperfect::describeScop(Operation *root, const NestRequest &request) {
  std::variant<NestModel, Obstacle> read = readNest(root, request);
  if (auto *obstacle = std::get_if<Obstacle>(&read))
    return std::move(*obstacle);
  const NestModel &model = std::get<NestModel>(read);
  poly::ScopText text;
  if (std::optional<std::string> reason =
          runWithBackstop(request.maxOperations, [&] {
            text = poly::printScop(model.scop, request.maxOperations);
          }))
    return Obstacle{root->getLoc(), std::move(*reason)};

  ScopDescription scop{std::move(text.context),
                       std::move(text.domain),
                       std::move(text.schedule),
                       std::move(text.reads),
                       std::move(text.writes),
                       std::move(text.dependences),
                       {},
                       {},
                       {}};
  for (auto [k, code] : llvm::enumerate(model.code))
    scop.statements.push_back(
        {poly::nameOf({unsigned(k)}), locate(code), code.ops});
  addVariables(model, scop);
  return scop;
}

std::string polyperfect::printValue(const ScopDescription::Variable &variable,
                                    AsmState &names) {
  std::string text = variable.definition;
  llvm::raw_string_ostream stream(text);
  if (variable.value)
    variable.value.printAsOperand(stream, names);
  return text;
}

void polyperfect::renumber(GivenSchedule &given, Operation *root,
                           const NestRequest &request, AsmState &names) {
  std::variant<NestModel, Obstacle> read = readNest(root, request);
  if (!std::holds_alternative<NestModel>(read))
    return;
  ScopDescription scop;
  addVariables(std::get<NestModel>(read), scop);
  // One value can be two parameters, signed and unsigned; they keep their
  // order.
  std::vector<std::pair<std::string, std::string>> unmatched;
  for (const auto *list : {&scop.parameters, &scop.arrays})
    for (const ScopDescription::Variable &variable : *list)
      unmatched.emplace_back(variable.name, printValue(variable, names));
  poly::Renaming newNames;
  for (const auto &old : given.variables) {
    std::string value = poly::renameWords(old.second, newNames);
    auto same = llvm::find_if(unmatched, [&](const auto &own) {
      return own.second == value && own.first[0] == old.first[0];
    });
    if (same == unmatched.end())
      return;
    newNames[old.first] = same->first;
    unmatched.erase(same);
  }
  poly::ScopText &text = given.text;
  for (std::string *member :
       {&text.domain, &text.schedule, &text.reads, &text.writes})
    *member = poly::renameWords(*member, newNames);
}

static bool hasOperations(const NestModel &model,
                          const std::vector<std::vector<std::string>> &names) {
  auto isNamed = [](Operation *op, const std::string &name) {
    return op->getName().getStringRef() == name;
  };
  return std::equal(model.code.begin(), model.code.end(), names.begin(),
                    names.end(),
                    [&](const StatementCode &code, const auto &own) {
                      return std::equal(code.ops.begin(), code.ops.end(),
                                        own.begin(), own.end(), isNamed);
                    });
}

namespace {

/// Judges one schedule, and puts the verdict into words.
class ScheduleCheck {
public:
  ScheduleCheck(const NestModel &model, const NestRequest &request,
                LegalityVerdict &result, bool isDetailed)
      : model(model), request(request), result(result), isDetailed(isDetailed),
        names(nameSizes(model.symbols)), renaming(toRenaming(names)) {}

  ScheduleAnswer run(GivenSchedule &given) {
    numberSizes(given.text.schedule);
    judge(given);
    addSizes();
    result.answer = LegalityVerdict::Answer::Rejected;
    if (verdict.staleMember)
      reject("cannot use " + given.title +
             ": it was exported from other code, since its \"" +
             *verdict.staleMember +
             "\" does not match this nest; export the scops again, with the "
             "same assumptions");
    if (verdict.fault)
      reject("cannot use " + given.title + ": " + toSizes(*verdict.fault));
    if (verdict.violation)
      explainViolation(*verdict.violation, given.title);
    if (verdict.staleMember || verdict.fault || verdict.violation)
      return ScheduleAnswer::Rejected;
    result.answer = LegalityVerdict::Answer::Legal;
    result.legalSizes = result.context;
    result.message =
        given.title + " is legal " + describeAllSizes(result.context);
    if (isDetailed)
      emitRemark(result.location, result.message);
    return verdict.isOriginal ? ScheduleAnswer::Original
                              : ScheduleAnswer::Legal;
  }

private:
  std::string toSizes(StringRef text) const {
    return poly::renameWords(text, renaming);
  }

  /// In a text that has a `p0`, an `s0` may be a counter.
  void numberSizes(std::string &schedule) const {
    if (toSizes(schedule) != schedule)
      return;
    poly::Renaming back;
    for (const auto &[numbered, name] : renaming)
      back.emplace(name, numbered);
    schedule = poly::renameWords(schedule, back);
  }

  void judge(const GivenSchedule &given) {
    if (std::optional<std::string> reason =
            runWithBackstop(request.maxOperations, [&] {
              verdict = poly::judgeSchedule(model.scop, given.text,
                                            request.maxOperations, isDetailed);
            })) {
      verdict = {};
      verdict.fault = std::move(reason);
    }
    if (!verdict.staleMember && given.operations &&
        !hasOperations(model, *given.operations))
      verdict.staleMember = "statements";
  }

  void addSizes() {
    result.context = toSizes(verdict.context);
    for (auto [name, symbol] : llvm::zip(names, model.symbols))
      if (symbol.value)
        result.sizes.push_back({name, symbol.value.getLoc()});
      else
        result.sizes.push_back(
            {name, std::nullopt, toSizes(symbol.printTerm())});
  }

  /// The first error is the message of the verdict.
  InFlightDiagnostic reject(const std::string &message) {
    if (result.message.empty())
      result.message = message;
    return emitError(result.location, message);
  }

  std::string tellLegalSizes() const {
    if (!verdict.legalSizes)
      return "the sizes for which it is legal were not found within "
             "max-operations";
    return verdict.isNeverLegal ? "it is legal for no sizes"
                                : "it is legal exactly for the sizes " +
                                      toSizes(*verdict.legalSizes);
  }

  void explainViolation(const poly::Violation &violation,
                        const std::string &title) {
    std::string description = toSizes(violation.explain());
    InFlightDiagnostic error =
        reject(title + " is illegal: " + description +
               (isDetailed ? "; " + tellLegalSizes() : ""));
    addPlaces(violation, error);
    if (verdict.staleMember)
      return;
    result.answer = LegalityVerdict::Answer::Illegal;
    result.legalSizes = toSizes(verdict.legalSizes.value_or(""));
    result.witness = LegalityVerdict::Witness{
        {}, description, violation.sourceInstance, violation.sinkInstance};
    for (auto [name, value] : llvm::zip(names, violation.parameters))
      if (!value.empty())
        result.witness->sizes.emplace_back(name, value);
    for (const auto &[kind, source, sink, storage, pairs] : verdict.broken)
      result.causes.push_back(
          {poly::getName(kind),
           llvm::formatv("the {0} dependence from {1} to {2}, through {3}",
                         poly::getName(kind), poly::nameOf({source}),
                         poly::nameOf({sink}),
                         storage ? "M" + std::to_string(*storage)
                                 : "buffers that may overlap"),
           locate(model.code[sink]), toSizes(pairs)});
  }

  void addPlaces(const poly::Violation &violation,
                 InFlightDiagnostic &error) const {
    error.attachNote(locate(model.code[violation.source]))
        << "the source, " << poly::nameOf({violation.source})
        << ", is this statement";
    error.attachNote(locate(model.code[violation.sink]))
        << "the sink, " << poly::nameOf({violation.sink})
        << ", is this statement";
    if (!violation.storage)
      error.attachNote()
          << "they have effects of unknown reach, or use buffers "
             "that may overlap"
          << (request.distinctArgs
                  ? ""
                  : "; distinct-args promises that arguments do not");
    else if (mlir::Value value = model.storageValues[*violation.storage])
      error.attachNote(value.getLoc())
          << "both use M" << *violation.storage << ", which is this value";
    for (auto [size, value] : llvm::zip(result.sizes, violation.parameters))
      if (!value.empty())
        error.attachNote(size.location.value_or(result.location))
            << size.name + " is " +
                   (size.location ? "this value" : size.definition);
  }

  const NestModel &model;
  const NestRequest &request;
  LegalityVerdict &result;
  bool isDetailed;
  std::vector<std::string> names;
  poly::Renaming renaming;
  poly::ScheduleVerdict verdict;
};

} // namespace

ScheduleAnswer polyperfect::checkSchedule(Operation *root,
                                          const NestRequest &request,
                                          GivenSchedule &given,
                                          LegalityVerdict *details) {
  LegalityVerdict unused{root->getLoc()};
  LegalityVerdict &result = details ? *details : unused;
  std::variant<NestModel, Obstacle> read = readNest(root, request);
  if (auto *obstacle = std::get_if<Obstacle>(&read)) {
    result.answer = LegalityVerdict::Answer::Rejected;
    result.message = "cannot use " + given.title +
                     ", since the nest is no scop: " + obstacle->reason;
    emitError(obstacle->location, result.message);
    return ScheduleAnswer::Rejected;
  }
  return ScheduleCheck(std::get<NestModel>(read), request, result,
                       /*isDetailed=*/details != nullptr)
      .run(given);
}

#include "Exchange/NestScop.h"

#include "Backstop.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include "mlir/IR/AsmState.h"
#include "polyhedral/Schedule/IslText.h"
#include "llvm/ADT/StringExtras.h"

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
  for (auto [k, symbol] : llvm::enumerate(model.symbols))
    scop.parameters.push_back({"p" + std::to_string(k), symbol.value,
                               symbol.value ? "" : symbol.printTerm()});
  for (auto [k, value] : llvm::enumerate(model.storageValues))
    if (value)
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

static void addPlaces(const poly::Violation &violation, const NestModel &model,
                      const NestRequest &request, InFlightDiagnostic &error) {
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
  for (auto [k, size] : llvm::enumerate(violation.parameters)) {
    if (size.empty())
      continue;
    const Symbol &symbol = model.symbols[k];
    error.attachNote(symbol.value
                         ? symbol.value.getLoc()
                         : error.getUnderlyingDiagnostic()->getLocation())
        << "p" << k << " is "
        << (symbol.value ? "this value" : symbol.printTerm());
  }
}

static std::string tellLegalSizes(const std::optional<std::string> &sizes) {
  if (!sizes)
    return "the sizes for which it is legal were not found within "
           "max-operations";
  return sizes->empty() ? "it is legal for no sizes"
                        : "it is legal exactly for the sizes " + *sizes;
}

ScheduleAnswer polyperfect::checkSchedule(Operation *root,
                                          const NestRequest &request,
                                          const GivenSchedule &given,
                                          bool tellsLegalSizes) {
  std::variant<NestModel, Obstacle> read = readNest(root, request);
  if (auto *obstacle = std::get_if<Obstacle>(&read)) {
    emitError(obstacle->location)
        << "cannot use " << given.title
        << ", since the nest is no scop: " << obstacle->reason;
    return ScheduleAnswer::Rejected;
  }
  const NestModel &model = std::get<NestModel>(read);
  poly::ScheduleVerdict verdict;
  if (std::optional<std::string> reason =
          runWithBackstop(request.maxOperations, [&] {
            verdict = poly::judgeSchedule(
                model.scop, given.text, request.maxOperations, tellsLegalSizes);
          })) {
    verdict = {};
    verdict.fault = std::move(reason);
  }
  if (!verdict.staleMember && given.operations &&
      !hasOperations(model, *given.operations))
    verdict.staleMember = "statements";

  Location location = root->getLoc();
  if (verdict.staleMember)
    emitError(location)
        << "cannot use " << given.title
        << ": it was exported from other code, since its \""
        << *verdict.staleMember
        << "\" does not match this nest; export the scops again";
  if (verdict.fault)
    emitError(location) << "cannot use " << given.title << ": "
                        << *verdict.fault;
  if (verdict.violation) {
    InFlightDiagnostic error =
        emitError(location)
        << given.title << " is illegal: " << verdict.violation->explain();
    if (tellsLegalSizes)
      error << "; " << tellLegalSizes(verdict.legalSizes);
    addPlaces(*verdict.violation, model, request, error);
  }
  if (verdict.staleMember || verdict.fault || verdict.violation)
    return ScheduleAnswer::Rejected;
  return verdict.isOriginal ? ScheduleAnswer::Original : ScheduleAnswer::Legal;
}

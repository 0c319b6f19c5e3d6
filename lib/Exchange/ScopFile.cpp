#include "Exchange/ScopFile.h"

#include "Files/JsonFile.h"
#include "polyhedral/FileName.h"

#include "mlir/IR/AsmState.h"

using namespace polyperfect;
namespace json = llvm::json;

/// Adding a member keeps the version; any other change raises it.
static constexpr int kScopFormatVersion = 1;

static void writeLocation(json::OStream &json, mlir::Location location) {
  json.attributeBegin("location");
  writeJsonLocation(json, location);
  json.attributeEnd();
}

static void writeVariables(json::OStream &json, llvm::StringRef key,
                           llvm::ArrayRef<ScopDescription::Variable> variables,
                           mlir::AsmState &names) {
  json.attributeArray(key, [&] {
    for (const ScopDescription::Variable &variable : variables)
      json.object([&] {
        json.attribute("name", variable.name);
        json.attribute("value", toJsonText(printValue(variable, names)));
        if (!variable.size.empty())
          json.attribute("size", variable.size);
      });
  });
}

static void writeStatement(json::OStream &json,
                           const ScopDescription::Statement &statement) {
  json.object([&] {
    json.attribute("name", statement.name);
    writeLocation(json, statement.location);
    json.attributeArray("operations", [&] {
      for (mlir::Operation *op : statement.operations)
        json.value(toJsonText(op->getName().getStringRef()));
    });
  });
}

std::string polyperfect::printScopEntry(llvm::StringRef name,
                                        mlir::Location location,
                                        const ScopDescription &scop,
                                        mlir::AsmState &names) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream json(stream, 2);
  json.object([&] {
    json.attribute("name", toJsonText(name));
    writeLocation(json, location);
    json.attribute("context", scop.context);
    json.attribute("domain", scop.domain);
    json.attribute("schedule", scop.schedule);
    json.attribute("reads", scop.reads);
    json.attribute("writes", scop.writes);
    json.attribute("dependences", scop.dependences);
    json.attributeArray("statements", [&] {
      for (const ScopDescription::Statement &statement : scop.statements)
        writeStatement(json, statement);
    });
    writeVariables(json, "parameters", scop.parameters, names);
    writeVariables(json, "arrays", scop.arrays, names);
  });
  return text;
}

void polyperfect::printScopFile(llvm::ArrayRef<const std::string *> entries,
                                llvm::raw_ostream &out) {
  printJsonFile(kScopFormatVersion, "scops", entries, out);
}

namespace {

struct ScopEntry {
  struct Statement {
    std::optional<std::vector<std::string>> operations;
  };
  struct Variable {
    std::string name, value;
  };

  std::string name;
  poly::ScopText text;
  std::vector<Variable> parameters, arrays;
  std::vector<Statement> statements;
};

bool fromJSON(const json::Value &value, ScopEntry::Statement &statement,
              json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("operations", statement.operations);
}

bool fromJSON(const json::Value &value, ScopEntry::Variable &variable,
              json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.mapOptional("name", variable.name) &&
         object.mapOptional("value", variable.value);
}

bool fromJSON(const json::Value &value, ScopEntry &entry, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", entry.name) &&
         object.map("schedule", entry.text.schedule) &&
         object.mapOptional("domain", entry.text.domain) &&
         object.mapOptional("reads", entry.text.reads) &&
         object.mapOptional("writes", entry.text.writes) &&
         object.mapOptional("statements", entry.statements) &&
         object.mapOptional("parameters", entry.parameters) &&
         object.mapOptional("arrays", entry.arrays);
}

} // namespace

static ScopFile holdOnly(std::string title, std::string schedule) {
  GivenSchedule given{std::move(title), {}, std::nullopt};
  given.text.schedule = std::move(schedule);
  return {{kOnlyScop, std::move(given)}};
}

/// A tree in flow style looks like JSON, so only the keys tell them apart.
static bool isBareSchedule(llvm::StringRef text) {
  return !text.contains(R"("format_version")") &&
         !text.contains(R"("scops")") &&
         (text.contains("->") || text.contains("domain"));
}

llvm::Expected<ScopFile> polyperfect::readScopFile(llvm::StringRef source) {
  // MLIR drops the braces around the value of an option.
  if (poly::isScheduleText(source))
    return holdOnly("the schedule", source.contains('{')
                                        ? source.str()
                                        : "{" + source.str() + "}");
  std::string path = source.str();
  llvm::Expected<std::string> text = readTextFile(path);
  if (!text)
    return text.takeError();
  if (isBareSchedule(*text))
    return holdOnly("the schedule in '" + path + "'", std::move(*text));
  llvm::Expected<json::Object> read = parseJsonFile(*text, kScopFormatVersion);
  if (!read)
    return read.takeError();
  json::Value whole(std::move(*read));
  json::Path::Root root("file");
  std::vector<ScopEntry> entries;
  if (!json::ObjectMapper(whole, root).map("scops", entries))
    return root.getError();

  ScopFile file;
  for (ScopEntry &entry : entries) {
    GivenSchedule given{"the schedule of " + entry.name + " in '" + path + "'",
                        std::move(entry.text), std::nullopt};
    std::vector<std::vector<std::string>> operations;
    for (ScopEntry::Statement &statement : entry.statements)
      if (statement.operations)
        operations.push_back(std::move(*statement.operations));
    if (!operations.empty() && operations.size() == entry.statements.size())
      given.operations = std::move(operations);
    for (const auto *list : {&entry.parameters, &entry.arrays})
      for (const ScopEntry::Variable &variable : *list)
        given.variables.emplace_back(variable.name, variable.value);
    if (entry.name == kOnlyScop)
      return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                     "a scop has no name");
    if (!file.emplace(entry.name, std::move(given)).second)
      return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                     "two scops have the name " +
                                         llvm::Twine(entry.name));
  }
  return file;
}

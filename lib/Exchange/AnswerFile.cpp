#include "Exchange/AnswerFile.h"

#include "Backstop.h"
#include "Files/JsonFile.h"
#include "polyhedral/Guards/Answers.h"
#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Schedule/ParseTree.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace polyperfect;

static constexpr size_t kMaxAnswerBytes = size_t(64) << 10;
static constexpr size_t kMaxAnswers = 100'000;
static constexpr size_t kIdDigits = 16;

static Error badAnswers(const Twine &place, const Twine &reason) {
  return createStringError(inconvertibleErrorCode(), place + ": " + reason);
}

static Expected<poly::GuardAnswer>
parseAnswer(StringRef text, const Twine &place, uint64_t maxOperations) {
  if (text.size() > kMaxAnswerBytes)
    return badAnswers(place, "it is longer than the limit of " +
                                 Twine(kMaxAnswerBytes >> 10) + " KiB");
  std::optional<poly::GuardAnswer> answer;
  std::string fault = "reading it spent the budget; raise max-operations";
  std::optional<std::string> stop = runWithBackstop(maxOperations, [&] {
    poly::IslContext isl(maxOperations);
    try {
      isl.withinBudget(
          [&] { answer = toAnswer(isl, poly::parseSet(isl, text.str())); });
    } catch (const std::runtime_error &error) {
      fault = error.what();
    }
  });
  if (stop || !answer)
    return badAnswers(place, stop.value_or(fault));
  return std::move(*answer);
}

namespace {

class AnswerReader {
public:
  explicit AnswerReader(uint64_t maxOperations)
      : maxOperations(maxOperations) {}

  Expected<poly::GuardAnswers> read(StringRef path) {
    Expected<json::Object> root = readJsonFile(path, kGuardFileVersion);
    if (!root)
      return root.takeError();
    if (const json::Value *name = root->get("baseline")) {
      auto baseline =
          poly::findBuiltinStrategy(name->getAsString().value_or(""));
      if (!baseline)
        return badAnswers("baseline", "expected a built-in strategy's name");
      answers.baseline = *baseline;
    }
    const json::Array *entries = root->getArray("guards");
    if (!entries)
      return badAnswers("guards", "expected an array");
    if (entries->size() > kMaxAnswers)
      return badAnswers("guards", "it has more than the limit of " +
                                      Twine(kMaxAnswers) + " entries");
    for (auto [k, entry] : enumerate(*entries))
      if (Error error = readEntry(entry, "guards[" + utostr(k) + "]"))
        return error;
    if (Error error = readNests(root->get("nests")))
      return error;
    return std::move(answers);
  }

private:
  static Expected<std::string> readId(const json::Value *value,
                                      const std::string &place) {
    StringRef id = value ? value->getAsString().value_or("") : "";
    if (id.size() != kIdDigits || !all_of(id, isHexDigit))
      return badAnswers(place,
                        "expected the 16 digits that export-guards wrote");
    return id.lower();
  }

  Error readAnswer(const json::Value *given, const std::string &place,
                   std::optional<poly::GuardAnswer> &answer) {
    if (!given || !(given->getAsString() || given->getAsNull()))
      return badAnswers(place, "expected a string or null");
    std::optional<StringRef> text = given->getAsString();
    if (!text)
      return Error::success();
    if (!parsed.contains(*text)) {
      auto fresh = parseAnswer(*text, place, maxOperations);
      if (!fresh)
        return fresh.takeError();
      parsed[*text] = std::move(*fresh);
    }
    answer = parsed.at(*text);
    return Error::success();
  }

  Error readNests(const json::Value *value) {
    if (!value)
      return Error::success();
    if (!value->getAsArray())
      return badAnswers("nests", "expected an array");
    for (auto [k, nest] : enumerate(*value->getAsArray()))
      if (Error error = readNest(nest, "nests[" + utostr(k) + "]"))
        return error;
    return Error::success();
  }

  Error readNest(const json::Value &value, const std::string &place) {
    const json::Object *nest = value.getAsObject();
    if (!nest)
      return badAnswers(place, "expected an object");
    if (const json::Value *any = nest->get("answers"); !any || any->getAsNull())
      return Error::success();
    const json::Array *guards = nest->getArray("guards"),
                      *given = nest->getArray("answers");
    if (!guards)
      return badAnswers(place + ".guards", "expected an array");
    if (!given || given->size() != guards->size())
      return badAnswers(place + ".answers",
                        "expected an array with one entry for each guard");
    numAnswersOfNests += given->size();
    if (numAnswersOfNests > kMaxAnswers)
      return badAnswers("nests", "they have more than the limit of " +
                                     Twine(kMaxAnswers) + " answers");
    std::vector<std::string> ids;
    std::vector<std::optional<poly::GuardAnswer>> own(given->size());
    for (size_t k = 0; k < own.size(); ++k) {
      std::string index = "[" + utostr(k) + "]";
      Expected<std::string> id =
          readId(&(*guards)[k], place + ".guards" + index);
      if (!id)
        return id.takeError();
      ids.push_back(std::move(*id));
      if (Error error =
              readAnswer(&(*given)[k], place + ".answers" + index, own[k]))
        return error;
    }
    auto [known, isNew] = answers.byNest.try_emplace(std::move(ids), own);
    if (!isNew && !(known->second == own))
      return badAnswers(place,
                        "an earlier entry gives the same nest other answers");
    return Error::success();
  }

  Error readEntry(const json::Value &value, const std::string &place) {
    const json::Object *entry = value.getAsObject();
    if (!entry)
      return badAnswers(place, "expected an object");
    Expected<std::string> id = readId(entry->get("id"), place + ".id");
    if (!id)
      return id.takeError();
    std::optional<poly::GuardAnswer> answer;
    if (Error error =
            readAnswer(entry->get("answer"), place + ".answer", answer))
      return error;
    if (auto hull = entry->getString("hull"), must = entry->getString("must"),
        may = entry->getString("may");
        hull && must && may) {
      poly::ProblemShape shape(hull->str(), must->str(), may->str());
      answers.byShape.try_emplace(shape.hash, *id, shape.parameters);
    }
    auto [known, isNew] = answers.byId.try_emplace(*id, answer);
    if (!isNew && !(known->second == answer))
      return badAnswers(place, "an earlier entry gives the problem " + *id +
                                   " another answer");
    return Error::success();
  }

  uint64_t maxOperations;
  poly::GuardAnswers answers;
  size_t numAnswersOfNests = 0;
  StringMap<poly::GuardAnswer> parsed;
};

} // namespace

std::shared_ptr<const poly::GuardAnswers>
polyperfect::readGuardAnswers(const std::string &path, uint64_t maxOperations,
                              mlir::MLIRContext *context) {
  Expected<poly::GuardAnswers> answers = AnswerReader(maxOperations).read(path);
  if (answers)
    return std::make_shared<const poly::GuardAnswers>(std::move(*answers));
  emitError(mlir::UnknownLoc::get(context))
      << "cannot use the guard answers in '" << path
      << "': " << toString(answers.takeError());
  return nullptr;
}

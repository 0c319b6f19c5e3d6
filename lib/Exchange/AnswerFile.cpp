#include "Exchange/AnswerFile.h"

#include "Backstop.h"
#include "Files/JsonFile.h"
#include "polyhedral/Guards/Answers.h"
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
    return std::move(answers);
  }

private:
  Error readEntry(const json::Value &value, const std::string &place) {
    const json::Object *entry = value.getAsObject();
    if (!entry)
      return badAnswers(place, "expected an object");
    StringRef id = entry->getString("id").value_or("");
    if (id.size() != kIdDigits || !all_of(id, isHexDigit))
      return badAnswers(place + ".id",
                        "expected the 16 digits that export-guards wrote");
    const json::Value *given = entry->get("answer");
    if (!given || !(given->getAsString() || given->getAsNull()))
      return badAnswers(place + ".answer", "expected a string or null");

    std::optional<poly::GuardAnswer> answer;
    if (std::optional<StringRef> text = given->getAsString()) {
      if (!parsed.contains(*text)) {
        auto fresh = parseAnswer(*text, place + ".answer", maxOperations);
        if (!fresh)
          return fresh.takeError();
        parsed[*text] = std::move(*fresh);
      }
      answer = parsed.at(*text);
    }
    auto [known, isNew] = answers.byId.try_emplace(id.lower(), answer);
    if (!isNew && !(known->second == answer))
      return badAnswers(place, "an earlier entry gives the problem " + id +
                                   " another answer");
    return Error::success();
  }

  uint64_t maxOperations;
  poly::GuardAnswers answers;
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

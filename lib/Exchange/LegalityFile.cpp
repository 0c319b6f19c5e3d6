#include "Exchange/LegalityFile.h"

#include "Files/JsonFile.h"

#include <array>

using namespace polyperfect;
using llvm::StringRef;

/// Adding a member keeps the version; any other change raises it.
static constexpr int kLegalityFormatVersion = 1;

std::string polyperfect::describeAllSizes(StringRef context) {
  bool isUniverse = context.split(':').second.trim(" }").empty();
  return isUniverse ? "for all sizes" : "for all sizes in " + context.str();
}

namespace {

class VerdictWriter {
public:
  explicit VerdictWriter(llvm::raw_ostream &out) : json(out, 2) {}

  void write(const LegalityVerdict &verdict) {
    // In the order of the enumeration.
    static constexpr std::array kAnswers = {
        "legal", "illegal", "may-be-illegal", "unknown", "rejected"};
    json.object([&] {
      text("function", verdict.function);
      text("subject", verdict.scop.empty() ? "simple-sinking" : "schedule");
      text("scop", verdict.scop);
      place(verdict.location);
      text("verdict", kAnswers[size_t(verdict.answer)]);
      text("message", verdict.message);
      text("context", verdict.context);
      text("legal_sizes", verdict.legalSizes);
      list("sizes", verdict.sizes);
      json.attributeBegin("witness");
      verdict.witness ? write(*verdict.witness) : json.value(nullptr);
      json.attributeEnd();
      list("causes", verdict.causes);
    });
  }

private:
  void text(StringRef key, StringRef value) {
    json.attribute(key, value.empty() ? nullptr : toJsonText(value));
  }

  void place(std::optional<mlir::Location> location) {
    json.attributeBegin("location");
    location ? writeJsonLocation(json, *location) : json.value(nullptr);
    json.attributeEnd();
  }

  template <typename Item>
  void list(StringRef key, const std::vector<Item> &items) {
    json.attributeArray(key, [&] {
      for (const Item &item : items)
        write(item);
    });
  }

  void write(const LegalityVerdict::Size &size) {
    json.object([&] {
      text("name", size.name);
      place(size.location);
      text("definition", size.definition);
    });
  }

  void write(const LegalityVerdict::Witness &witness) {
    json.object([&] {
      json.attributeObject("sizes", [&] {
        for (const auto &[name, value] : witness.sizes) {
          json.attributeBegin(name);
          json.rawValue(value);
          json.attributeEnd();
        }
      });
      text("description", witness.description);
      text("source", witness.source);
      text("sink", witness.sink);
    });
  }

  void write(const LegalityVerdict::Cause &cause) {
    json.object([&] {
      text("kind", cause.kind);
      text("description", cause.description);
      place(cause.location);
      text("instances", cause.instances);
    });
  }

  llvm::json::OStream json;
};

} // namespace

std::string polyperfect::printLegalityEntry(const LegalityVerdict &verdict) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  VerdictWriter(stream).write(verdict);
  return text;
}

void polyperfect::printLegalityFile(llvm::ArrayRef<const std::string *> entries,
                                    llvm::raw_ostream &out) {
  printJsonFile(kLegalityFormatVersion, "checks", entries, out);
}

#include "Files/JsonFile.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

/// LLVM's parser recurses once for each level.
static constexpr int kMaxJsonDepth = 100;

static Error badJson(const Twine &reason) {
  return createStringError(inconvertibleErrorCode(), reason);
}

static bool isTooDeep(StringRef text) {
  int depth = 0;
  bool isQuoted = false;
  for (size_t k = 0; k < text.size() && depth <= kMaxJsonDepth; ++k)
    if (text[k] == '"')
      isQuoted = !isQuoted;
    else if (isQuoted)
      k += text[k] == '\\';
    else
      depth += int(text[k] == '[' || text[k] == '{') -
               int(text[k] == ']' || text[k] == '}');
  return depth > kMaxJsonDepth;
}

/// Stops soon after the limit, since a stream may have no end.
static std::error_code readUpToLimit(sys::fs::file_t file, std::string &text) {
  std::vector<char> chunk(1 << 16);
  while (text.size() <= polyperfect::kMaxJsonBytes) {
    Expected<size_t> size = sys::fs::readNativeFile(file, chunk);
    if (!size)
      return errorToErrorCode(size.takeError());
    if (*size == 0)
      break;
    text.append(chunk.data(), *size);
  }
  return {};
}

Expected<std::string> polyperfect::readTextFile(StringRef path) {
  std::string text;
  std::error_code code;
  if (path == "-") {
    static std::string input;
    static const std::error_code failure =
        readUpToLimit(sys::fs::getStdinHandle(), input);
    text = input;
    code = failure;
  } else {
    Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
    if (!file)
      return file.takeError();
    code = readUpToLimit(*file, text);
    if (std::error_code closing = sys::fs::closeFile(*file); !code)
      code = closing;
  }
  if (code)
    return errorCodeToError(code);
  if (text.size() > kMaxJsonBytes)
    return badJson("it is larger than the limit of " +
                   Twine(kMaxJsonBytes >> 20) + " MiB");
  if (StringRef mark = "\xEF\xBB\xBF"; StringRef(text).starts_with(mark))
    text.erase(0, mark.size());
  return text;
}

Expected<json::Object> polyperfect::readJsonFile(StringRef path,
                                                 int latestVersion) {
  Expected<std::string> text = readTextFile(path);
  if (!text)
    return text.takeError();
  return parseJsonFile(*text, latestVersion);
}

Expected<json::Object> polyperfect::parseJsonFile(StringRef text,
                                                  int latestVersion) {
  if (isTooDeep(text))
    return badJson("it is nested more than " + Twine(kMaxJsonDepth) +
                   " levels deep");
  Expected<json::Value> root = json::parse(text);
  if (!root)
    return badJson("it is not JSON: at [line:column] " +
                   toString(root.takeError()));
  json::Object *object = root->getAsObject();
  std::optional<int64_t> version =
      object ? object->getInteger("format_version") : std::nullopt;
  if (!version)
    return badJson("expected an object with an integer \"format_version\"");
  if (*version < 1 || *version > latestVersion)
    return badJson("its format_version is " + Twine(*version) +
                   ", and the latest version that this release reads is " +
                   Twine(latestVersion));
  return std::move(*object);
}

void polyperfect::printJsonFile(int version, StringRef key,
                                ArrayRef<const std::string *> entries,
                                raw_ostream &out) {
  json::OStream json(out, 2);
  json.object([&] {
    json.attribute("format_version", version);
    json.attributeArray(key, [&] {
      for (const std::string *entry : entries)
        json.rawValue(join(split(*entry, '\n'), "\n    "));
    });
  });
  out << "\n";
}

json::Value polyperfect::toJsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

void polyperfect::writeJsonLocation(json::OStream &json,
                                    mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place)
    return json.value(nullptr);
  json.object([&] {
    json.attribute("file", toJsonText(place.getFilename()));
    json.attribute("line", place.getLine());
    json.attribute("column", place.getColumn());
  });
}

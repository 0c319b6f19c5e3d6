#include "Files/JsonFile.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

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

Expected<json::Object> polyperfect::readJsonFile(StringRef path,
                                                 int latestVersion) {
  if (uint64_t size = 0;
      !sys::fs::file_size(path, size) && size > kMaxJsonBytes)
    return badJson("it is larger than the limit of " +
                   Twine(kMaxJsonBytes >> 20) + " MiB");
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return errorCodeToError(file.getError());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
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

#include "polyhedral/Standalone/Jscop.h"

#include "polyhedral/Schedule/IslText.h"

#include <algorithm>
#include <charconv>
#include <functional>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr unsigned kMaxJscopDepth = 100;

namespace {

/// Reads JSON from left to right. LLVM has a parser, but this layer has no
/// LLVM.
class JsonCursor {
public:
  explicit JsonCursor(std::string_view text) : text(text) {}

  /// `readValue` must read or skip the value of its key.
  void readObject(const std::function<void(const std::string &)> &readValue) {
    readList('{', '}', [&] {
      std::string key = readString();
      expect(':');
      readValue(key);
    });
  }

  void readArray(const std::function<void()> &readItem) {
    readList('[', ']', readItem);
  }

  std::string readString() {
    expect('"');
    std::string value;
    for (char c = take(); c != '"'; c = take())
      value += c == '\\' ? readEscape() : c;
    return value;
  }

  void skipValue() {
    char first = peek();
    if (first == '{')
      return readObject([&](const std::string &) { skipValue(); });
    if (first == '[')
      return readArray([&] { skipValue(); });
    if (first == '"')
      return void(readString());
    size_t end = text.find_first_not_of("+-.0123456789Eaeflnrstu", at);
    if (end == at || at == text.size())
      fail("expected a value");
    at = std::min(end, text.size());
  }

  void expectEnd() {
    if (peek(); at < text.size())
      fail("text follows the end");
  }

  [[noreturn]] void fail(const std::string &reason) const {
    throw BadTree("cannot read this JSCoP: " + reason,
                  lineBefore(text, at + 1));
  }

private:
  /// The next character that is no space; 0 at the end.
  char peek() {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    return at < text.size() ? text[at] : '\0';
  }

  char take() {
    if (at == text.size())
      fail("the closing quote is missing");
    return text[at++];
  }

  bool accept(char wanted) {
    bool isThere = peek() == wanted;
    at += isThere;
    return isThere;
  }

  void expect(char wanted) {
    if (!accept(wanted))
      fail(std::string("expected '") + wanted + "'");
  }

  /// Some writers escape `<` and `>`. isl reads nothing beyond ASCII.
  char readEscape() {
    char c = take();
    if (c != 'u')
      return std::string_view("bfnrt").find(c) == std::string::npos ? c : ' ';
    std::string digits = {take(), take(), take(), take()};
    unsigned code = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
    return code > 0 && code < 128 ? char(code) : '?';
  }

  void readList(char open, char close, const std::function<void()> &readItem) {
    expect(open);
    if (++depth > kMaxJscopDepth)
      fail("it is nested too deeply");
    if (!accept(close)) {
      do
        readItem();
      while (accept(','));
      expect(close);
    }
    --depth;
  }

  std::string_view text;
  size_t at = 0;
  unsigned depth = 0;
};

} // namespace

bool poly::isJscop(std::string_view text) {
  size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string::npos && text[first] == '{' &&
         text.find("\"statements\"") != std::string::npos &&
         countNodes(text, "child") == 0;
}

static Jscop::Statement readJscopStatement(JsonCursor &json) {
  Jscop::Statement statement;
  json.readObject([&](const std::string &key) {
    if (key == "domain")
      statement.domain = json.readString();
    else if (key == "schedule")
      statement.schedule = json.readString();
    else
      json.skipValue();
  });
  if (statement.domain.empty() || statement.schedule.empty())
    json.fail("a statement needs a domain and a schedule");
  return statement;
}

Jscop poly::parseJscop(std::string_view text) {
  if (std::string_view mark = "\xEF\xBB\xBF"; text.substr(0, 3) == mark)
    text.remove_prefix(mark.size());
  JsonCursor json(text);
  Jscop scop;
  bool hasStatements = false;
  json.readObject([&](const std::string &key) {
    hasStatements |= key == "statements";
    if (key == "context")
      scop.context = json.readString();
    else if (key == "statements")
      json.readArray(
          [&] { scop.statements.push_back(readJscopStatement(json)); });
    else
      json.skipValue();
  });
  json.expectEnd();
  if (!hasStatements)
    throw BadTree(
        "this JSON is no JSCoP, since its root has no \"statements\"");
  return scop;
}

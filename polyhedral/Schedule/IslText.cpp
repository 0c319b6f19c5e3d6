#include "polyhedral/Schedule/IslText.h"

#include "polyhedral/Affine/Integers.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <vector>

using namespace polyperfect;
using namespace polyperfect::poly;

/// isl's parser recurses once for each bracket.
static constexpr int kMaxOpenBrackets = 1000;
/// isl computes a number while it parses, whatever its size.
static constexpr size_t kMaxDigits = 64, kMaxExponentDigits = 2;

static bool isDecimalDigit(unsigned char c) { return std::isdigit(c); }
static bool isPartOfName(unsigned char c) {
  return std::isalnum(c) || c == '_';
}

namespace {

/// The numbers, names, quoted strings and signs of a text, without comments.
class Tokens {
public:
  explicit Tokens(std::string_view text) {
    for (size_t at = 0, end = 0; at < text.size(); at = end) {
      end = at + 1;
      if (text[at] == '#')
        end = std::min(text.find('\n', end), text.size());
      else if (text[at] == '"')
        end = std::min(text.find('"', end), text.size() - 1) + 1;
      else if (isPartOfName(text[at]))
        end = std::find_if_not(text.begin() + end, text.end(),
                               isDecimalDigit(text[at]) ? isDecimalDigit
                                                        : isPartOfName) -
              text.begin();
      if (text[at] != '#' && !std::isspace(uint8_t(text[at])))
        all.push_back(text.substr(at, end - at));
    }
  }

  size_t size() const { return all.size(); }
  /// Empty before the first token and after the last.
  std::string_view operator[](size_t k) const {
    return k < all.size() ? all[k] : "";
  }
  /// Token `k` without its quotes.
  std::string_view contentOf(size_t k) const {
    std::string_view token = (*this)[k];
    if (token.substr(0, 1) != "\"")
      return token;
    token.remove_prefix(1);
    return token.substr(0, token.find('"'));
  }
  bool isKey(size_t k, std::string_view key) const {
    return contentOf(k) == key && (*this)[k + 1] == ":";
  }

private:
  std::vector<std::string_view> all;
};

} // namespace

size_t poly::lineBefore(std::string_view text, size_t end) {
  text = text.substr(0, end);
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return 1 + std::count(text.begin(), text.end(), '\n');
}

/// isl takes `i < NaN` for false and `permutable: NaN` for true, and `rat` puts
/// instances between the integers. It reads these words in any case.
static bool leavesIntegers(std::string_view name) {
  for (const char *word : {"nan", "infty", "infinity", "rat"})
    if (strcasecmp(std::string(name).c_str(), word) == 0)
      return true;
  return false;
}

/// `part` lies in `text`, inside `numOpen` brackets.
static void checkTokens(std::string_view text, std::string_view part,
                        int numOpen) {
  Tokens tokens(part);
  for (size_t k = 0; k < tokens.size(); ++k) {
    if (tokens.isKey(k - 2, "mark"))
      continue;
    std::string_view token = tokens[k];
    auto reject = [&](const std::string &reason) {
      throw BadTree(reason, lineBefore(text, token.data() - text.data() + 1));
    };
    numOpen += int(token == "(" || token == "[" || token == "{") -
               int(token == ")" || token == "]" || token == "}");
    if (numOpen > kMaxOpenBrackets)
      reject("more than " + std::to_string(kMaxOpenBrackets) +
             " brackets are open");
    if (isDecimalDigit(token[0]) &&
        token.size() > (tokens[k - 1] == "^" ? kMaxExponentDigits : kMaxDigits))
      throw Overflow();
    // A statement may have any name.
    if (leavesIntegers(token) && tokens[k + 1] != "[")
      reject("'" + std::string(token) + "' is not allowed: all values must " +
             "be integers");
    if (token[0] == '"')
      checkTokens(text, tokens.contentOf(k), numOpen);
  }
}

void poly::prepareText(std::string &text) {
  if (std::string_view mark = "\xEF\xBB\xBF"; text.rfind(mark, 0) == 0)
    text.erase(0, mark.size());
  if (text.find_first_not_of(" \t\r\n") == std::string::npos)
    throw BadTree("the input is empty");
  if (size_t zero = text.find('\0'); zero != std::string::npos)
    throw BadTree("this is not text", lineBefore(text, zero + 1));
  checkTokens(text, text, 0);
}

std::set<std::string_view> poly::findWords(std::string_view text) {
  Tokens tokens(text);
  std::set<std::string_view> words;
  for (size_t k = 0; k < tokens.size(); ++k)
    if (isPartOfName(tokens[k][0]))
      words.insert(tokens[k]);
  return words;
}

std::string poly::renameWords(std::string_view text, const Renaming &renaming) {
  std::string renamed;
  while (!text.empty()) {
    // isl writes a product as `2p0`, so a number ends where its digits do.
    size_t length = std::find_if_not(text.begin(), text.end(),
                                     isDecimalDigit(text[0]) ? isDecimalDigit
                                                             : isPartOfName) -
                    text.begin();
    std::string_view word = text.substr(0, std::max<size_t>(length, 1));
    auto found = renaming.find(word);
    renamed += found == renaming.end() ? word : found->second;
    text.remove_prefix(word.size());
  }
  return renamed;
}

// No union map has a quote or a colon before its first bracket.
bool poly::isTree(std::string_view text) {
  Tokens tokens(text);
  for (size_t k = 0; k < tokens.size() && tokens[k] != "["; ++k)
    if (tokens[k] == ":" || tokens[k][0] == '"')
      return true;
  return false;
}

bool poly::isMap(std::string_view text) {
  Tokens tokens(text.substr(text.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0));
  return (tokens[0] == "[" || tokens[0] == "{") && !isTree(text) &&
         text.find("->") != std::string_view::npos;
}

size_t poly::countNodes(std::string_view text, std::string_view key) {
  Tokens tokens(text);
  size_t count = 0;
  for (size_t k = 0; k < tokens.size(); ++k)
    count += tokens.isKey(k, key);
  return count;
}

std::string poly::addLeavesToMarks(std::string_view text) {
  Tokens tokens(text);
  std::string result;
  const char *copied = text.data();
  auto insert = [&](const char *place, const char *addition) {
    result.append(copied, place).append(addition);
    copied = place;
  };
  for (size_t k = 0; k + 2 < tokens.size(); ++k) {
    if (!tokens.isKey(k, "mark") ||
        tokens.isKey(k + 3 + (tokens[k + 3] == ","), "child"))
      continue;
    // A node in block style is turned into one in flow style.
    bool isBlock = tokens[k - 1] != "{";
    insert(tokens[k].data(), isBlock ? "{ " : "");
    k += 2;
    insert(tokens[k].data() + tokens[k].size(),
           isBlock ? ", child: { leaf } }" : ", child: { leaf }");
  }
  return result.append(copied, text.data() + text.size());
}

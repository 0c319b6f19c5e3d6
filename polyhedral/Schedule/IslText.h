// What must be done to a user's text before isl reads it.
#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_ISLTEXT_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_ISLTEXT_H

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

namespace polyperfect::poly {

/// Thrown for input that is not a valid schedule tree.
struct BadTree : std::runtime_error {
  explicit BadTree(const std::string &reason, size_t line = 0)
      : std::runtime_error(reason), line(line) {}
  /// From 1; 0 if `what` names the place.
  size_t line;
};

/// The line of the last word before `end`.
size_t lineBefore(std::string_view text, size_t end);

/// Drops a byte-order mark. Throws `BadTree` or `Overflow` for what would
/// exhaust isl's parser, and for what it would read as other than integers.
void prepareText(std::string &text);

/// The names and numbers in `text`.
std::set<std::string_view> findWords(std::string_view text);

/// What some names in a text are to become.
using Renaming = std::map<std::string, std::string, std::less<>>;

/// Replaces whole names, also inside quotes.
std::string renameWords(std::string_view text, const Renaming &renaming);

/// Whether `text` starts as a tree in YAML form does, and not as a map.
bool isTree(std::string_view text);

/// Whether it starts as a map does.
bool isMap(std::string_view text);

/// How many nodes of the tree in `text` have this key, such as `filter`.
size_t countNodes(std::string_view text, std::string_view key);

/// isl prints a mark on a leaf without a child, but reads none without one.
/// This adds the leaf, and keeps the numbers of the lines.
std::string addLeavesToMarks(std::string_view text);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_ISLTEXT_H

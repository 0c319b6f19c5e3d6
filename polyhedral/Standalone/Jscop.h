// JSCoP, the JSON in which Polly exports a scop.
#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_JSCOP_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_JSCOP_H

#include <string>
#include <string_view>
#include <vector>

namespace polyperfect::poly {

/// The members that give the order, in isl's syntax.
struct Jscop {
  struct Statement {
    std::string domain, schedule;
  };

  /// Empty if there is none.
  std::string context;
  std::vector<Statement> statements;
};

/// Whether `text` has a key that a JSCoP has, and a tree has not.
bool isJscop(std::string_view text);

/// Throws `BadTree`.
Jscop parseJscop(std::string_view text);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_JSCOP_H

#ifndef POLYPERFECT_LIB_REPORT_INPUTTREE_H
#define POLYPERFECT_LIB_REPORT_INPUTTREE_H

#include "Report/Report.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::report {

/// A nest as it was read, seen from its statements.
class InputTree {
public:
  struct StatementInstances {
    Role role;
    /// The innermost loop around the statement.
    const poly::Node *parent;
    /// The number of loops around it.
    unsigned depth;
    /// Its instances, in the input's counters.
    poly::Condition domain;
  };

  explicit InputTree(const poly::Scop &scop);
  InputTree(const InputTree &) = delete;
  InputTree &operator=(const InputTree &) = delete;

  const poly::Scop &scop;
  /// `nest.root`, with its conditions moved into the statements.
  poly::Node root;
  /// One for each statement.
  std::vector<StatementInstances> instanceSets;
  /// The nest's loops and those around it.
  std::vector<const poly::Loop *> loops;

private:
  void addLoop(const poly::Node &loop, unsigned level,
               const poly::Condition &outer);
};

/// Calls `visit` on each parameter in `condition`, by its position.
void forEachParameter(const poly::Condition &condition,
                      const std::function<void(unsigned)> &visit);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_INPUTTREE_H

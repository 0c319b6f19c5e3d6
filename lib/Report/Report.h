// What a report says, as plain values that outlive the IR.
// docs/schemas/report.json explains each member. A text that is not known is
// empty.
#ifndef POLYPERFECT_LIB_REPORT_REPORT_H
#define POLYPERFECT_LIB_REPORT_REPORT_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polyperfect::report {

struct Place {
  std::string file;
  unsigned line, column;
};

struct Problem {
  std::optional<Place> place;
  std::string reason;
};

enum class Role : uint8_t { Body, Prologue, Epilogue };

inline const char *getName(Role role) {
  if (role == Role::Body)
    return "body";
  return role == Role::Prologue ? "prologue" : "epilogue";
}

/// The cells of a picture that have one kind of mark.
struct Layer {
  enum class Kind : uint8_t { Hull, Statements, Idle, Orphans };
  Kind kind;
  Role role = Role::Body;
  /// Tells apart the layers of one role.
  unsigned variant = 0;
  std::string statements = {};
  /// Positions among the rows and the columns, in ascending order.
  std::vector<std::pair<unsigned, unsigned>> cells = {};
};

/// How many variants a picture has of each role.
inline constexpr unsigned kNumVariants = 3;

struct Axis {
  struct Tick {
    int64_t value;
    /// Values are left out right before it.
    bool followsGap;
  };
  /// Empty for the one row of a single loop.
  std::string label;
  std::vector<Tick> ticks;
};

/// Positions among the rows and the columns.
using Cell = std::pair<unsigned, unsigned>;

/// Two cells that are related.
struct Link {
  enum class Kind : uint8_t {
    /// They are neighbours in different tiles.
    TileBorder,
    /// An anti or output dependence.
    Order,
    Flow
  };
  Kind kind;
  Cell from, to;
};

struct Picture {
  Axis rows, columns;
  std::vector<Layer> layers;
  std::vector<Link> links;
  std::vector<std::string> captions;
};

struct Counts {
  int64_t iterations = 0, idle = 0;
};

struct Sample {
  std::vector<std::pair<std::string, int64_t>> sizes;
  std::optional<Counts> counts;
};

struct Parameter {
  std::string name, value;
  /// Its name for people.
  std::string size;
};

struct Statement {
  std::string name;
  Role role;
  std::optional<Place> place;
  std::vector<std::string> operations;
  std::string domain;
  bool isPredicated;
};

struct PlacedStatement {
  std::string name, placement, domain, guard;
  /// The instance of the input that an iteration runs.
  std::string instance = {};
  /// The `id` of its guard.
  std::string guardId = {};
};

inline constexpr const char *kProvedLeast = "least";
/// What `PerfectNest::leastConstraints` ranges over.
inline constexpr const char *kSearchedBodies =
    "all nestings of ifs, with any tests, that have each group of statements "
    "once, in this order and in this hull";

/// The choice of the guard for some statements.
struct Guard {
  std::string id;
  std::vector<std::string> statements;
  std::optional<Place> place;
  std::vector<Parameter> parameters;
  /// Sets in isl's syntax.
  std::string hull, must, may, answer;
  unsigned constraints = 0;
  /// Of the guard by itself.
  double area = 0, executions = 0;
  /// What the search showed, and among which guards.
  std::string search, searchedClass;
  /// What became of the answer from outside, and why.
  std::string given, rejection;
};

struct Cost {
  double cycles, trips, launches;
  unsigned ii;
  std::string boundBy;
  double scratchBytes;
};

struct Estimates {
  std::optional<Cost> before, after, ifPerfect;
};

struct Loop {
  std::string counter;
  std::vector<std::string> lower, upper;
  int64_t step;
  bool isEnclosing;
};

struct CarriedValue {
  std::string value, type, loop;
};

struct PerfectNest {
  std::string schedule, entry;
  std::vector<Loop> loops;
  std::vector<PlacedStatement> statements;
  std::vector<CarriedValue> carried;
  unsigned guardConstraints = 0;
  std::vector<Guard> guards;
  double guardArea = 0, guardExecutions = 0;
  std::optional<unsigned> leastConstraints;
  unsigned rejectedAnswers = 0;
  std::vector<Sample> samples;
  /// For HTML only: a picture, or why there is none.
  std::optional<Picture> picture;
  std::string whyNoPicture;
};

struct Nest {
  std::optional<Place> place;
  /// The position, in its function, of the nest that holds it.
  std::optional<unsigned> inside;
  std::string decision, reason;
  std::vector<Problem> obstacles;
  std::vector<std::string> notes, warnings;
  bool changed = false, isRescheduled = false;
  Estimates estimates;
  /// Those of the estimates, if the nest has one model.
  std::optional<Sample> nominal;
  std::string codeBefore, codeAfter, scheduleBefore, context;
  std::vector<std::string> stages;
  std::vector<Parameter> parameters;
  std::vector<Statement> statements;
  std::vector<PerfectNest> perfectNests;
};

struct Function {
  std::string name;
  std::optional<Place> place;
  /// The pass failed on it, and put it back as it was.
  bool failed = false;
  std::optional<Problem> error;
  std::string verdict, verdictReason;
  /// In the order of the text.
  std::vector<Nest> nests;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_REPORT_H

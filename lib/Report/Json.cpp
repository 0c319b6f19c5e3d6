#include "Report/Json.h"

#include "Exchange/AnswerFile.h"
#include "Files/JsonFile.h"

#include "llvm/ADT/MapVector.h"

#include <cmath>
#include <set>

using namespace polyperfect::report;

/// Adding a member keeps the version; any other change raises it.
static constexpr int kFormatVersion = 1;

namespace {

class JsonWriter {
public:
  explicit JsonWriter(llvm::raw_ostream &out) : json(out, 2) {}

  void writeReport(llvm::ArrayRef<const Function *> functions) {
    json.object([&] {
      member("format_version", kFormatVersion);
      json.attributeArray("functions", [&] {
        for (const Function *function : functions)
          write(*function);
      });
    });
  }

  void writeGuards(llvm::ArrayRef<const GuardExport *> parts) {
    llvm::MapVector<llvm::StringRef, std::vector<const GuardUse *>> byId;
    for (const GuardExport *part : parts)
      for (const GuardUse &use : part->guards)
        byId[use.second.id].push_back(&use);
    json.object([&] {
      member("format_version", polyperfect::kGuardFileVersion);
      member("baseline", parts.front()->baseline);
      json.attributeArray("guards", [&] {
        for (const auto &entry : byId)
          writeProblem(entry.second);
      });
      std::set<std::vector<std::string>> listed;
      json.attributeArray("nests", [&] {
        for (const GuardExport *part : parts)
          for (const std::vector<std::string> &ids : part->nests)
            if (listed.insert(ids).second)
              json.object([&] { member("guards", ids); });
      });
    });
  }

private:
  using GuardUse = std::pair<std::string, Guard>;

  void writeUse(const GuardUse &use) {
    member("function", use.first);
    member("location", use.second.place);
    member("statements", use.second.statements);
    member("parameters", use.second.parameters);
  }

  void writeProblem(llvm::ArrayRef<const GuardUse *> uses) {
    const Guard &guard = uses.front()->second;
    json.object([&] {
      member("id", guard.id);
      writeUse(*uses.front());
      writeSets(guard);
      json.attributeArray("other_uses", [&] {
        for (const GuardUse *use : uses.drop_front())
          json.object([&] { writeUse(*use); });
      });
    });
  }

  void writeSets(const Guard &guard) {
    member("hull", guard.hull);
    member("must", guard.must);
    member("may", guard.may);
    member("answer", guard.answer);
    member("constraints", guard.constraints);
    writeCount("area", guard.area);
    writeCount("executions", guard.executions);
  }

  void writeCount(llvm::StringRef key, double count) {
    json.attribute(key, std::isfinite(count)
                            ? llvm::json::Value(std::round(count))
                            : nullptr);
  }

  template <typename T>
  void member(llvm::StringRef key, const T &value) {
    json.attributeBegin(key);
    write(value);
    json.attributeEnd();
  }

  template <typename T>
  void write(const std::vector<T> &items) {
    json.array([&] {
      for (const T &item : items)
        write(item);
    });
  }

  template <typename T>
  void write(const std::optional<T> &value) {
    value ? write(*value) : json.value(nullptr);
  }

  template <typename T>
  std::enable_if_t<std::is_integral_v<T>> write(T number) {
    json.value(number);
  }

  void write(const std::string &text) {
    if (text.empty())
      json.value(nullptr);
    else
      json.value(polyperfect::toJsonText(text));
  }

  void write(const Place &place) {
    json.object([&] {
      member("file", place.file);
      member("line", place.line);
      member("column", place.column);
    });
  }

  void write(const Problem &problem) {
    json.object([&] {
      member("location", problem.place);
      member("reason", problem.reason);
    });
  }

  void write(const Parameter &parameter) {
    json.object([&] {
      member("name", parameter.name);
      member("value", parameter.value);
      member("size", parameter.size);
    });
  }

  void write(const Statement &statement) {
    json.object([&] {
      member("name", statement.name);
      member("role", getName(statement.role));
      member("location", statement.place);
      member("operations", statement.operations);
      member("domain", statement.domain);
      member("predicated", statement.isPredicated);
    });
  }

  void write(const PlacedStatement &statement) {
    json.object([&] {
      member("name", statement.name);
      member("placement", statement.placement);
      member("domain", statement.domain);
      member("guard", statement.guard);
      member("guard_id", statement.guardId);
      member("instance", statement.instance);
    });
  }

  void write(const Guard &guard) {
    json.object([&] {
      member("id", guard.id);
      member("statements", guard.statements);
      writeSets(guard);
      member("proved_least", guard.search == kProvedLeast);
      member("search", guard.search);
      member("searched_class", guard.searchedClass);
      member("given_answer", guard.given);
      member("rejection", guard.rejection);
    });
  }

  void write(const Cost &cost) {
    json.object([&] {
      writeCount("cycles", cost.cycles);
      writeCount("trips", cost.trips);
      writeCount("launches", cost.launches);
      writeCount("scratch_bytes", cost.scratchBytes);
      member("interval", cost.ii);
      member("bound_by", cost.boundBy);
    });
  }

  void write(const Estimates &estimates) {
    json.object([&] {
      member("before", estimates.before);
      member("after", estimates.after);
      member("if_perfect", estimates.ifPerfect);
    });
  }

  void write(const Loop &loop) {
    json.object([&] {
      member("counter", loop.counter);
      member("lower", loop.lower);
      member("upper", loop.upper);
      member("step", loop.step);
      member("enclosing", loop.isEnclosing);
    });
  }

  void write(const CarriedValue &carried) {
    json.object([&] {
      member("value", carried.value);
      member("type", carried.type);
      member("loop", carried.loop);
    });
  }

  void writeSizes(llvm::StringRef key, const std::optional<Sample> &sample) {
    if (!sample)
      return json.attribute(key, nullptr);
    json.attributeObject(key, [&] {
      for (const auto &[name, size] : sample->sizes)
        member(name, size);
    });
  }

  void write(const Sample &sample) {
    auto count = [&](int64_t Counts::*which) {
      return sample.counts ? std::optional(*sample.counts.*which)
                           : std::nullopt;
    };
    json.object([&] {
      writeSizes("sizes", sample);
      member("iterations", count(&Counts::iterations));
      member("idle_iterations", count(&Counts::idle));
    });
  }

  void write(const PerfectNest &nest) {
    json.object([&] {
      member("schedule", nest.schedule);
      member("entry", nest.entry);
      member("loops", nest.loops);
      member("statements", nest.statements);
      member("carried", nest.carried);
      member("guard_constraints", nest.guardConstraints);
      writeCount("guard_area", nest.guardArea);
      writeCount("guard_executions", nest.guardExecutions);
      member("guards", nest.guards);
      const std::optional<unsigned> &least = nest.leastConstraints;
      member("least_constraints", least);
      member("tests_proved_least",
             least ? std::optional(*least == nest.guardConstraints)
                   : std::nullopt);
      member("searched_bodies", std::string(least ? kSearchedBodies : ""));
      member("rejected_answers", nest.rejectedAnswers);
      member("samples", nest.samples);
    });
  }

  void write(const Nest &nest, const std::string &verdict) {
    json.object([&] {
      member("location", nest.place);
      member("inside", nest.inside);
      member("decision", nest.decision);
      member("reason", nest.reason);
      member("obstacles", nest.obstacles);
      member("notes", nest.notes);
      member("warnings", nest.warnings);
      member("changed", nest.changed);
      member("rescheduled", nest.isRescheduled);
      member("estimates", nest.estimates);
      writeSizes("nominal_sizes", nest.nominal);
      member("verdict", nest.changed ? verdict : "");
      member("code_before", nest.codeBefore);
      member("code_after", nest.codeAfter);
      member("schedule_before", nest.scheduleBefore);
      member("context", nest.context);
      member("stages", nest.stages);
      member("parameters", nest.parameters);
      member("statements", nest.statements);
      member("perfect_nests", nest.perfectNests);
    });
  }

  void write(const Function &function) {
    json.object([&] {
      member("name", function.name);
      member("location", function.place);
      member("failed", function.failed);
      member("error", function.error);
      member("verdict", function.verdict);
      member("verdict_reason", function.verdictReason);
      json.attributeArray("nests", [&] {
        for (const Nest &nest : function.nests)
          write(nest, function.verdict);
      });
    });
  }

  llvm::json::OStream json;
};

} // namespace

void polyperfect::report::writeJson(llvm::ArrayRef<const Function *> functions,
                                    llvm::raw_ostream &out) {
  JsonWriter(out).writeReport(functions);
  out << "\n";
}

void polyperfect::report::writeGuardExport(
    llvm::ArrayRef<const GuardExport *> parts, llvm::raw_ostream &out) {
  JsonWriter(out).writeGuards(parts);
  out << "\n";
}

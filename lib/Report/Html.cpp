#include "Report/Html.h"

#include "Report/Svg.h"
#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Schedule/IslText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"

using namespace polyperfect::report;
using llvm::ArrayRef;
using llvm::StringRef;
using Row = std::vector<std::string>;

/// A line of so many characters fits in any column.
static constexpr size_t kShortLine = 48;

static constexpr const char *kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="polyperfect-format-version" content="1">
<title>PolyPerfect report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 90rem; margin: 0 auto; padding: 1rem 2rem; overflow-wrap: anywhere; }
section { border-top: 2px solid #1a1a1a; margin-top: 2.5rem; }
h4 { margin: 1rem 0 .3rem; }
a { color: #005a8c; }
pre { background: #f5f5f5; padding: .7rem; margin: 0; white-space: pre-wrap; font-size: 12.5px; }
pre span { display: inline-block; }
table { border-collapse: collapse; margin: .9rem 0; font-size: 14px; overflow-wrap: normal;
  display: block; overflow-x: auto; }
body > table td:nth-child(2), body > table td:nth-child(3) { overflow-wrap: anywhere; min-width: 8rem; }
th, td { border-bottom: 1px solid #ccc; padding: .2rem 1.2rem .2rem 0; text-align: left;
  vertical-align: top; }
figure { margin: 1rem 0; }
svg { max-width: 100%; height: auto; }
.columns { display: grid; gap: 0 2rem; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); }
.columns > * { min-width: 0; }
.problem { border-left: 4px solid #d55e00; padding-left: .6rem; }
</style>
</head>
<body>
<h1>PolyPerfect report</h1>
)";

static std::string print(const std::optional<Place> &place) {
  if (!place)
    return "unknown location";
  return place->file + ":" + std::to_string(place->line) + ":" +
         std::to_string(place->column);
}

static std::string printBound(const Row &exprs, const std::string &combiner) {
  if (exprs.empty())
    return "not affine";
  return exprs.size() == 1 ? exprs.front()
                           : combiner + "(" + llvm::join(exprs, ", ") + ")";
}

static Row toRow(const Parameter &parameter) {
  return {parameter.size, parameter.value, parameter.name};
}

static Row toRow(const Statement &statement) {
  return {statement.name, getName(statement.role),
          statement.place ? std::to_string(statement.place->line) : "",
          statement.operations.empty() ? "passes values on"
                                       : llvm::join(statement.operations, ", "),
          statement.domain + (statement.isPredicated ? ", under scf.if" : "")};
}

static Row toRow(const PlacedStatement &statement) {
  return {statement.instance, statement.placement, statement.guard};
}

static Row toRow(const Guard &guard) {
  std::string search = guard.search.empty()           ? "not searched"
                       : guard.search == kProvedLeast ? "yes"
                       : guard.searchedClass.empty()
                           ? "no: the search gave up"
                           : "no: it shares tests with its neighbours";
  if (guard.search == kProvedLeast)
    search += ", among " + guard.searchedClass;
  return {llvm::join(guard.statements, ", "), std::to_string(guard.constraints),
          search,
          guard.given + (guard.rejection.empty() ? "" : ": ") +
              guard.rejection};
}

static Row toRow(const std::pair<const char *, Cost> &estimate) {
  const auto &[form, cost] = estimate;
  auto whole = polyperfect::poly::formatCount;
  return {form,
          whole(cost.cycles),
          std::to_string(cost.ii),
          whole(cost.trips),
          whole(cost.launches),
          cost.boundBy,
          whole(cost.scratchBytes)};
}

static Row toRow(const Loop &loop) {
  return {loop.counter + (loop.isEnclosing ? " (enclosing)" : ""),
          printBound(loop.lower, "max"), printBound(loop.upper, "min"),
          std::to_string(loop.step)};
}

static Row toRow(const CarriedValue &carried) {
  return {carried.value, carried.type, carried.loop};
}

static std::string printSizes(const Sample &sample) {
  Row sizes;
  for (const auto &[name, size] : sample.sizes)
    sizes.push_back(name + " = " + std::to_string(size));
  return llvm::join(sizes, ", ");
}

static Row toRow(const Sample &sample) {
  std::string all = sample.sizes.empty() ? "constant" : printSizes(sample);
  if (!sample.counts)
    return {all, "not counted", "not counted"};
  return {all, std::to_string(sample.counts->iterations),
          std::to_string(sample.counts->idle)};
}

namespace {

/// Text from the input goes through `element`, which escapes it.
class HtmlWriter {
public:
  explicit HtmlWriter(llvm::raw_ostream &out) : out(out) {}

  void writePage(ArrayRef<const Function *> functions) {
    out << kHead;
    writeContents(functions);
    size_t first = 1;
    for (const Function *function : functions) {
      for (auto [k, nest] : llvm::enumerate(function->nests))
        writeNest(nest, *function, first + k, first);
      first += function->nests.size();
    }
    out << "</body>\n</html>\n";
  }

private:
  void writeText(StringRef text) {
    llvm::printHTMLEscaped(
        llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text), out);
  }

  /// `tag` may have attributes.
  void element(StringRef tag, const std::string &text) {
    out << "<" << tag << ">";
    writeText(text);
    out << "</" << tag.split(' ').first << ">\n";
  }

  /// `text` is about the model of the current nest.
  std::string nameSizes(StringRef text) const {
    return polyperfect::poly::renameWords(text, sizeNames);
  }

  void writeProblem(const std::string &text) {
    element("p class=\"problem\"", text);
  }

  void writeCondition(const std::string &lead, const std::string &condition) {
    if (!condition.empty() && condition != "true")
      element("p", lead + nameSizes(condition) + ".");
  }

  void writeCells(StringRef tag, const Row &cells) {
    for (const std::string &cell : cells)
      element(tag, cell);
  }

  template <typename T>
  void writeTable(const Row &head, const std::vector<T> &items) {
    if (items.empty())
      return;
    out << "<table>\n<tr>";
    writeCells("th", head);
    for (const T &item : items) {
      out << "<tr>";
      Row cells = toRow(item);
      // A parameter's last cell is the name that is replaced elsewhere.
      for (std::string &cell :
           llvm::drop_end(cells, std::is_same_v<T, Parameter>))
        cell = nameSizes(cell);
      writeCells("td", cells);
    }
    out << "</table>\n";
  }

  void writeListing(const std::string &title, const std::string &text) {
    if (text.empty())
      return;
    out << "<div>";
    element("h4", title);
    out << "<pre>";
    for (StringRef line : llvm::split(StringRef(text).rtrim('\n'), '\n')) {
      // What does not fit continues further in than its line began.
      size_t indent = line.size() - line.ltrim().size() + 4;
      if (line.size() > kShortLine)
        out << "<span style=\"padding-left:" << indent << "ch;text-indent:-"
            << indent << "ch\">";
      writeText(line);
      out << (line.size() > kShortLine ? "</span>\n" : "\n");
    }
    out << "</pre>\n</div>\n";
  }

  void writeContents(ArrayRef<const Function *> functions) {
    size_t number = 0;
    for (const Function *function : functions)
      for (const Nest &nest : function->nests) {
        if (++number == 1) {
          out << "<table>\n<tr>";
          writeCells("th",
                     {"Nest", "Function", "Location", "Decision", "Reason"});
        }
        out << "<tr><td><a href=\"#nest-" << number << "\">" << number
            << "</a></td>";
        writeCells("td", {"@" + function->name, print(nest.place),
                          nest.decision + (function->failed && nest.changed
                                               ? ", then undone"
                                               : ""),
                          nest.reason});
      }
    out << (number == 0 ? "<p>There are no nests to show.</p>\n"
                        : "</table>\n");
    for (const Function *function : functions)
      if (const std::optional<Problem> &error = function->error)
        writeProblem("@" + function->name + " was not tried: " +
                     print(error->place) + ": " + error->reason);
  }

  void writeEstimates(const Estimates &estimates) {
    std::vector<std::pair<const char *, Cost>> rows;
    for (auto [form, cost] : {std::pair("before", estimates.before),
                              std::pair("after", estimates.after),
                              std::pair("if perfect", estimates.ifPerfect)})
      if (cost)
        rows.emplace_back(form, *cost);
    writeTable({"Estimate", "Cycles", "Initiation interval", "Trips",
                "Launches", "Bound by", "Scratch bytes"},
               rows);
  }

  void writeNominalSizes(const Nest &nest) {
    if (!nest.estimates.before && !nest.estimates.after)
      return;
    std::string sizes = "the sizes of the code";
    if (!nest.nominal)
      sizes = std::to_string(polyperfect::poly::kNominalSize) +
              " for each size that is free, or 0 where it starts a loop";
    else if (!nest.nominal->sizes.empty())
      sizes = nameSizes(printSizes(*nest.nominal));
    element("p", "Estimated at " + sizes +
                     ". The model only samples the iterations, so its trips "
                     "may differ from an exact count.");
  }

  /// `first` is the number of the function's first nest.
  void writeNest(const Nest &nest, const Function &function, size_t number,
                 size_t first) {
    sizeNames.clear();
    for (const Parameter &parameter : nest.parameters)
      sizeNames.emplace(parameter.name, parameter.size);
    out << "<section id=\"nest-" << number << "\">\n";
    element("h2", "Nest " + std::to_string(number) + " in @" + function.name +
                      ": " + nest.decision);
    std::string summary = print(nest.place) + ": " + nest.reason + ".";
    if (!nest.stages.empty())
      summary += " Stages: " + llvm::join(nest.stages, ", ") + ".";
    if (nest.inside)
      summary += " It is inside nest " + std::to_string(first + *nest.inside) +
                 (nest.codeAfter.empty() ? ", which shows the result." : ".");
    element("p", summary);
    for (const Problem &obstacle : nest.obstacles)
      writeProblem(print(obstacle.place) + ": " + obstacle.reason);
    for (const Row *sentences : {&nest.notes, &nest.warnings})
      for (const std::string &sentence : *sentences)
        writeProblem(sentence);
    if (nest.isRescheduled)
      element("p", "The schedule changed. Each perfect nest below tells which "
                   "instance of a statement an iteration now runs.");
    if (nest.changed && !function.verdict.empty())
      element("p", "Validation of the function: " + function.verdict +
                       (function.verdictReason.empty() ? "" : ": ") +
                       function.verdictReason + ".");
    if (function.failed)
      writeProblem("The pass failed on this function, which stays as it was.");
    writeEstimates(nest.estimates);
    writeNominalSizes(nest);

    out << "<div class=\"columns\">\n";
    writeListing("Code before", nest.codeBefore);
    writeListing("Code after",
                 nest.codeAfter == nest.codeBefore ? "" : nest.codeAfter);
    out << "</div>\n";
    writeTable({"Statement", "Role", "Line", "Operations", "Domain"},
               nest.statements);
    writeTable({"Size", "Value", "Name in files"}, nest.parameters);
    writeCondition("Known from the code around it: ", nest.context);
    writeListing("Schedule tree before", nameSizes(nest.scheduleBefore));
    for (auto [k, perfect] : llvm::enumerate(nest.perfectNests))
      writePerfectNest(perfect,
                       std::to_string(number) + "." + std::to_string(k + 1));
    out << "</section>\n";
  }

  void writePerfectNest(const PerfectNest &nest, const std::string &number) {
    element("h3", "Perfect nest " + number);
    out << "<div class=\"columns\">\n";
    if (nest.picture) {
      std::string svg = toSvg(*nest.picture);
      out << "<figure>\n"
          << svg << "<figcaption><a download=\"nest-" << number
          << ".svg\" href=\"data:image/svg+xml;base64,"
          << llvm::encodeBase64(svg)
          << "\">Download as SVG</a></figcaption>\n</figure>\n";
    } else {
      element("p", "No picture: " + nest.whyNoPicture + ".");
    }
    out << "<div>\n";
    writeCondition("It runs only if ", nest.entry);
    writeTable({"Loop", "From", "Below", "Step"}, nest.loops);
    writeTable({"Instance of the input", "Placement", "Guard"},
               nest.statements);
    element("p",
            "Constraints in the guards: " +
                std::to_string(nest.guardConstraints) + ". Estimated area: " +
                polyperfect::poly::formatCount(nest.guardArea) +
                " look-up tables. Executions at nominal sizes: " +
                polyperfect::poly::formatCount(nest.guardExecutions) + ".");
    if (llvm::any_of(nest.guards, [](const Guard &guard) {
          return !guard.search.empty() || !guard.given.empty();
        }))
      writeTable({"Guard of", "Constraints", "Proved least", "Given answer"},
                 nest.guards);
    if (nest.leastConstraints)
      element("p",
              (*nest.leastConstraints == nest.guardConstraints
                   ? "No body has fewer constraints"
                   : "Not proved least. No body has fewer constraints than " +
                         std::to_string(*nest.leastConstraints)) +
                  ", among " + kSearchedBodies + ".");
    if (nest.rejectedAnswers > 0)
      writeProblem("Rejected answers: " + std::to_string(nest.rejectedAnswers));
    writeTable({"Carried value", "Type", "From loop"}, nest.carried);
    writeTable({"Sizes", "Exact iterations", "Idle"}, nest.samples);
    out << "</div>\n</div>\n";
    writeListing("Schedule tree after", nameSizes(nest.schedule));
  }

  llvm::raw_ostream &out;
  polyperfect::poly::Renaming sizeNames;
};

} // namespace

void polyperfect::report::writeHtml(ArrayRef<const Function *> functions,
                                    llvm::raw_ostream &out) {
  HtmlWriter(out).writePage(functions);
}

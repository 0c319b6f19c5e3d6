#include "polyhedral/Standalone/PrintC.h"

#include "polyhedral/Analysis/Ranges.h"
#include "polyhedral/Ranges/Clamp.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <sstream>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The names and meanings are those of the code that isl generates.
static const std::map<std::string, std::string> kMacros = {
    {"floord", "(a, b) ((a) / (b) - ((a) % (b) < 0))"},
    {"max", "(a, b) ((a) > (b) ? (a) : (b))"},
    {"min", "(a, b) ((a) < (b) ? (a) : (b))"}};

static void appendItem(std::string &list, const char *separator,
                       const std::string &item) {
  list += list.empty() ? item : separator + item;
}

namespace {

/// Signed overflow is undefined in C, so each partial sum is checked as it is
/// printed, for parameters of `width` bits.
class CPrinter {
public:
  CPrinter(const TreeModel &model, const TreePlan &plan, unsigned width)
      : model(model), plan(plan), width(width), isUsed(plan.parameters.size()),
        ranges([this](unsigned k) { return intervals[k]; }, 64) {
    Scop inputs;
    inputs.intervals.assign(plan.parameters.getNumInputs(),
                            Interval::ofWidth(width));
    intervals = findIntervals(plan.parameters, inputs);
    for (unsigned k = 0; k < model.parameters.getNumInputs(); ++k)
      parameterNames.emplace_back(
          isl_set_get_dim_name(model.context.get(), isl_dim_param, k));
    for (const TreeLeaf &leaf : model.leaves) {
      const char *name =
          isl_map_get_tuple_name(leaf.counters.get(), isl_dim_in);
      if (!name || kMacros.count(name) || std::strchr(name, '\''))
        throw Refusal("the statement " + nameOfDomain(leaf.counters) +
                      " needs another name to be printed as C");
      statementNames.emplace_back(name);
    }
  }

  /// Nothing if the code might overflow.
  std::optional<std::string> print() {
    std::string nest, indent = "  ";
    if (plan.getFirstLoop() > 0)
      ranges.enter(plan.nest.loops.front());
    for (unsigned level = plan.getFirstLoop(); level < plan.nest.loops.size();
         ++level) {
      bool isInnermost = level + 1 == plan.nest.loops.size();
      nest += indent + header(level) + (isInnermost ? " {\n" : "\n");
      indent += "  ";
    }
    nest += print(plan.nest.body, indent) + indent.substr(2) + "}\n";

    // Backwards, since a definition uses earlier parameters.
    for (unsigned k = isUsed.size(); k-- > parameterNames.size();)
      if (const auto &[isMaximum, operands, isWide] =
              *plan.parameters.getDefinition(k);
          isUsed[k])
        nest.insert(0, "  const long " + print(Expr::parameter(k)) + " = " +
                           extremum(isMaximum, operands) + ";\n");
    if (!fits)
      return std::nullopt;
    std::string text = "/* Needs a long of 64 bits";
    if (!parameterNames.empty())
      text += ", and parameters from -2^" + std::to_string(width - 1) +
              " to 2^" + std::to_string(width - 1) + " - 1";
    text += ". */\n";
    if (isl_set_plain_is_universe(model.context.get()) == isl_bool_false) {
      std::ostringstream context;
      context << model.context;
      text += "/* Assumes " + context.str() + " */\n";
    }
    for (const std::string &name : usedMacros)
      text += "#ifndef " + name + "\n#define " + name + kMacros.at(name) +
              "\n#endif\n";
    return text + "{\n" + nest + "}\n";
  }

private:
  std::string unusedName(std::string name) const {
    auto isIn = [&](const std::vector<std::string> &names) {
      return std::find(names.begin(), names.end(), name) != names.end();
    };
    while (isIn(parameterNames) || isIn(statementNames))
      name += "_";
    return name;
  }

  std::string call(const std::string &macro, const std::string &a,
                   const std::string &b) {
    usedMacros.insert(macro);
    return macro + "(" + a + ", " + b + ")";
  }

  /// Without its coefficient.
  std::string print(const Expr::Term &term) {
    size_t number = term.number;
    if (term.kind == Expr::Kind::Loop)
      return number < plan.getFirstLoop()
                 ? "0"
                 : unusedName("c" +
                              std::to_string(number - plan.getFirstLoop()));
    if (term.kind == Expr::Kind::Parameter) {
      isUsed[number] = true;
      // The user's variable may be narrow or unsigned.
      return number < parameterNames.size()
                 ? "(long)" + parameterNames[number]
                 : unusedName("b" +
                              std::to_string(number - parameterNames.size()));
    }
    const Expr &dividend = *term.dividend;
    if (term.kind == Expr::Kind::FloorDiv)
      return call("floord", print(dividend), std::to_string(number));
    return "(" +
           print(dividend - dividend.floorDiv(term.number) * term.number) + ")";
  }

  void check(const Interval &value) {
    fits &= Interval{-INT64_MAX, INT64_MAX}.contains(value);
  }

  std::string print(const Expr &expr) {
    std::string text;
    Interval sum{0, 0};
    auto append = [&](int64_t sign, const std::string &magnitude) {
      if (sign < 0 && text.empty())
        text = "-" + magnitude;
      else
        appendItem(text, sign < 0 ? " - " : " + ", magnitude);
    };
    for (const Expr::Term &term : expr.terms()) {
      Interval product = ranges.ofTerms(Expr(term));
      check(product);
      check(sum = sum + product);
      int64_t factor = std::abs(term.coefficient);
      append(term.coefficient,
             (factor == 1 ? "" : std::to_string(factor) + " * ") + print(term));
    }
    check(ranges.ofTerms(expr));
    if (expr.constant() != 0 || text.empty())
      append(expr.constant(), std::to_string(std::abs(expr.constant())));
    return text;
  }

  /// The innermost counter goes to the left, with a positive factor.
  std::string print(const Constraint &constraint) {
    Expr left;
    bool isFlipped = false;
    for (const Expr::Term &term : constraint.expr.terms())
      if (left.isConstant() || term.kind == Expr::Kind::Loop) {
        left = Expr(term);
        isFlipped = term.coefficient < 0;
      }
    int64_t sign = isFlipped ? -1 : 1;
    const char *relation = constraint.isEquality ? " == "
                           : isFlipped           ? " <= "
                                                 : " >= ";
    return print(left * sign) + relation +
           print((left - constraint.expr) * sign);
  }

  std::string extremum(bool isMaximum, const std::vector<Expr> &operands) {
    std::string text = print(operands.front());
    for (size_t k = 1; k < operands.size(); ++k)
      text = call(isMaximum ? "max" : "min", text, print(operands[k]));
    return text;
  }

  std::string header(unsigned level) {
    const Loop &loop = plan.nest.loops[level];
    std::string first = extremum(true, loop.lower);
    std::string end = extremum(false, loop.upper);
    ranges.enter(loop);
    check(ranges.ofTerms(Expr::loop(level) + loop.step));
    std::string counter = print(Expr::loop(level));
    return "for (long " + counter + " = " + first + "; " + counter + " < " +
           end + "; " + counter + " += " + std::to_string(loop.step) + ")";
  }

  std::string print(const BandStatement &placed) {
    std::string arguments;
    for (const Expr &argument : model.leaves[placed.id].arguments)
      appendItem(arguments, ", ", print(argument.substitute(placed.counters)));
    return statementNames[placed.id] + "(" + arguments + ");\n";
  }

  std::string print(const std::vector<GuardNode> &body,
                    const std::string &indent) {
    std::string text;
    for (const GuardNode &node : body) {
      if (node.block) {
        for (const BandStatement &placed :
             plan.nest.blocks[*node.block].statements)
          text += indent + print(placed);
        continue;
      }
      std::string test;
      for (const Constraint &constraint : node.test)
        appendItem(test, " && ", print(constraint));
      text += indent + "if (" + (node.then.empty() ? "!(" + test + ")" : test) +
              ") {\n" + print(node.then, indent + "  ");
      if (!node.then.empty() && !node.otherwise.empty())
        text += indent + "} else {\n";
      text += print(node.otherwise, indent + "  ") + indent + "}\n";
    }
    return text;
  }

  const TreeModel &model;
  const TreePlan &plan;
  unsigned width;
  std::vector<std::string> parameterNames, statementNames;
  std::vector<bool> isUsed;
  std::set<std::string> usedMacros;
  std::vector<Interval> intervals;
  Ranges ranges;
  bool fits = true;
};

} // namespace

std::string poly::printC(const TreeModel &model, const TreePlan &plan) {
  for (unsigned width = kParameterWidth; width > 1; --width)
    if (std::optional<std::string> text = CPrinter(model, plan, width).print())
      return *text;
  throw Refusal("a bound, a guard or an argument might not fit in 64 bits");
}

// A schedule tree in, a perfect one out.
#include "polyhedral/Assumption.h"
#include "polyhedral/Isl/Deadline.h"
#include "polyhedral/Schedule/IslScop.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Standalone/OrderCheck.h"
#include "polyhedral/Standalone/PrintC.h"
#include "polyhedral/Standalone/ReadInput.h"

#include <isl/version.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

using namespace polyperfect;
using namespace polyperfect::poly;
namespace fs = std::filesystem;

static const char *const kHelp = R"(usage: polyperfect-isl [OPTION...] [FILE]

Reads a schedule from FILE or standard input: a tree in isl's YAML form, a union
map, or Polly's JSCoP. Writes a tree with a single band over one sequence, and
proves that the order is the same.

  -o FILE               Write to FILE, not to standard output
  --assume=TEXT         A condition on the parameters, such as "n >= m > 0";
                        "all" stands for each of them
  --emit=tree|c         The tree, or its loop nest as C with guards
  --bounds=keep|rectangular|normalized
                        rectangular: no bound depends on a loop
                        normalized: each loop also starts at 0
  --guards=irredundant|plain
                        The guards in C; plain has one test for each inner loop
  --empty-loops=widen|keep
                        keep: decline a tree in which a loop must be widened
  --max-operations=N    The isl budget for each step
  --help, --version

The first value of each option is its default. The exit status is 0 on success,
1 if the tree is declined, and 2 for bad input or a file that cannot be used.
)";

namespace {

enum Status { Success, Declined, BadInput };

/// A bad command line, or a file that cannot be read or written.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Command {
  std::string input = "-", output = "-";
  bool emitsC = false;
  std::vector<std::string> assumptions;
  /// Printed in place of all else, if set.
  std::string information;
  PerfectionOptions options;
};

struct Output {
  std::string text;
  std::optional<std::string> warning;
};

} // namespace

static Command parseCommand(const std::vector<std::string> &words) {
  Command command;
  std::string settings;
  unsigned numInputs = 0;
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string key = word->substr(0, word->find('='));
    if (*word == "--help" || *word == "-h") {
      command.information = kHelp;
    } else if (*word == "--version") {
      command.information =
          std::string("PolyPerfect " POLYPERFECT_VERSION "\n") + isl_version();
    } else if (*word == "-o") {
      if (++word == words.end())
        throw UsageError("-o needs a file name");
      command.output = *word;
    } else if (*word == "--assume") {
      if (++word == words.end())
        throw UsageError("--assume needs a condition");
      command.assumptions.push_back(*word);
    } else if (key == "--assume") {
      command.assumptions.push_back(word->substr(key.size() + 1));
    } else if (key == "--emit") {
      command.emitsC = *word == "--emit=c";
      if (!command.emitsC && *word != "--emit=tree")
        throw UsageError("--emit takes tree or c");
    } else if ((key == "--bounds" || key == "--guards" ||
                key == "--empty-loops" || key == "--max-operations") &&
               word->find_first_of(" \t\n") == std::string::npos) {
      settings += word->substr(2) + " ";
    } else if (word->size() > 1 && word->front() == '-') {
      throw UsageError("unknown option '" + *word + "'; see --help");
    } else if (++numInputs > 1) {
      throw UsageError("more than one input file");
    } else {
      command.input = *word;
    }
  }
  std::optional<std::string> error = applySettings(settings, command.options);
  if (!error)
    error = findTreeConflict(command.options);
  if (error)
    throw UsageError(*error);
  if (!command.emitsC) // A tree shows no guards, so none need be shortened.
    command.options.guards = "plain";
  return command;
}

static UsageError cannot(const char *verb, const std::string &path) {
  return UsageError(std::string("cannot ") + verb + " '" + path +
                    "': " + std::strerror(errno));
}

static void checkFiles(const Command &command) {
  std::error_code ignored;
  if (command.output != "-" && fs::is_regular_file(command.output, ignored) &&
      fs::equivalent(command.input == "-" ? "/dev/stdin" : command.input,
                     command.output, ignored))
    throw UsageError("cannot write '" + command.output +
                     "': the same file holds the input");
}

static std::string readInput(const std::string &path) {
  std::ifstream file;
  if (path != "-")
    file.open(path, std::ios::binary);
  std::istream &stream = path == "-" ? std::cin : file;
  std::string text(kMaxTreeBytes + 1, '\0');
  stream.read(text.data(), std::streamsize(text.size()));
  if (!stream && !stream.eof())
    throw cannot("read", path);
  text.resize(stream.gcount());
  if (text.size() > kMaxTreeBytes)
    throw Refusal("the input is larger than " +
                  std::to_string(kMaxTreeBytes >> 20) + " MiB");
  return text;
}

/// A regular file is replaced only once all of its new text is written.
static void writeOutput(const std::string &path, const std::string &text) {
  if (path == "-") {
    if (!(std::cout << text).flush())
      throw cannot("write", "standard output");
    return;
  }
  std::error_code ignored;
  bool isInPlace =
      fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
  std::string target = fs::is_symlink(path, ignored)
                           ? fs::canonical(path, ignored).string()
                           : path;
  std::string draft =
      isInPlace ? path : target + ".part" + std::to_string(getpid());
  std::ofstream file(draft, std::ios::binary);
  if (!isInPlace && fs::exists(target, ignored))
    fs::permissions(draft, fs::status(target, ignored).permissions(), ignored);
  file << text;
  file.close();
  if (file && (isInPlace || std::rename(draft.c_str(), target.c_str()) == 0))
    return;
  UsageError error = cannot("write", path);
  if (!isInPlace)
    fs::remove(draft, ignored);
  throw UsageError(error);
}

static Output perfect(std::string text, const Command &command) {
  uint64_t budget = command.options.maxOperations;
  IslContext isl(budget);
  isl::schedule tree, result;
  TreeModel model;
  runStep(isl, "reading the tree", [&] {
    blameTree(isl, [&] {
      tree = readAnySchedule(isl, std::move(text));
      isl.renewQuota();
      for (const std::string &assumption : command.assumptions)
        if (!assumption.empty())
          tree = addAssumption(isl, tree, assumption);
      model = modelTree(isl, tree, budget);
    });
  });
  TreePlan plan = planTree(model, Request(command.options));
  runStep(isl, "writing the band, which --bounds=rectangular keeps simpler",
          [&] { result = buildPerfectTree(isl, tree, model, plan); });
  runStep(isl, "checking the order", [&] {
    if (!hasSameOrder(isl, tree, result, model.context))
      throw Refusal(
          "isl cannot prove that the perfect tree has the same order");
  });
  Output output{"", plan.warning};
  runStep(isl, "printing", [&] {
    output.text = command.emitsC ? printC(model, plan) : toYaml(result);
  });
  return output;
}

static Output perfectInTime(std::string text, const Command &command) {
  Deadline deadline(Deadline::forBudget(command.options.maxOperations));
  try {
    Output output = perfect(std::move(text), command);
    if (!deadline.hasPassed())
      return output;
  } catch (const std::exception &) {
    if (!deadline.hasPassed())
      throw;
  }
  throw Refusal(deadline.explain());
}

int main(int argc, char **argv) {
  std::string place = "polyperfect-isl";
  auto fail = [&](const std::exception &error, Status status) {
    std::cerr << place << ": error: " << error.what() << "\n";
    return status;
  };
  try {
    Command command = parseCommand({argv + 1, argv + argc});
    if (!command.information.empty()) {
      writeOutput("-", command.information);
      return Success;
    }
    place = command.input == "-" ? "<stdin>" : command.input;
    checkFiles(command);
    Output output = perfectInTime(readInput(command.input), command);
    if (output.warning)
      std::cerr << place << ": warning: " << *output.warning << "\n";
    writeOutput(command.output, output.text);
    return Success;
  } catch (const UsageError &error) {
    place = "polyperfect-isl";
    return fail(error, BadInput);
  } catch (const BadAssumption &error) {
    return fail(error, BadInput);
  } catch (const BadTree &error) {
    if (error.line != 0)
      place += ":" + std::to_string(error.line);
    return fail(error, BadInput);
  } catch (const std::runtime_error &error) { // A refusal, above all.
    return fail(error, Declined);
  } catch (const std::exception &error) {
    return fail(InternalError(describeInternalError(error)), Declined);
  }
}

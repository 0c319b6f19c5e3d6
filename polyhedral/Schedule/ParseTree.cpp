#include "polyhedral/Schedule/ParseTree.h"

#include <isl/stream.h>

#include <algorithm>
#include <cstdio>
#include <memory>

using namespace polyperfect;
using namespace polyperfect::poly;

/// isl's parser recurses once for each bracket.
static constexpr int kMaxOpenBrackets = 1000;

/// The line of the last word before `end`.
static size_t lineBefore(std::string_view text, size_t end) {
  text = text.substr(0, end);
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return 1 + std::count(text.begin(), text.end(), '\n');
}

static void checkCharacters(std::string_view text) {
  int open = 0;
  for (size_t k = 0; k < text.size(); ++k) {
    char next = text[k];
    open += int(next == '(' || next == '[' || next == '{') -
            int(next == ')' || next == ']' || next == '}');
    if (next == '\0')
      throw BadTree("this is not text", lineBefore(text, k + 1));
    if (open > kMaxOpenBrackets)
      throw BadTree("more than " + std::to_string(kMaxOpenBrackets) +
                        " brackets are open",
                    lineBefore(text, k + 1));
  }
}

isl::schedule poly::parseTree(const IslContext &isl, std::string text) {
  checkCharacters(text);
  // Within a quoted set, isl counts lines from the quote. How far it has read
  // the file tells the real one.
  std::unique_ptr<FILE, int (*)(FILE *)> file(
      fmemopen(text.data(), text.size(), "r"), &fclose);
  std::unique_ptr<isl_stream, decltype(&isl_stream_free)> stream(
      isl_stream_new_file(isl.get().get(), file.get()), &isl_stream_free);
  if (!stream)
    isl::exception::throw_last_error(isl.get());
  auto fault = [&](const std::string &reason) {
    return BadTree(reason, lineBefore(text, ftell(file.get())));
  };

  isl_schedule *tree = isl_stream_read_schedule(stream.get());
  if (!tree && !isl.isQuotaSpent()) {
    const char *detail = isl_ctx_last_error_msg(isl.get().get());
    throw fault(std::string("not a schedule tree: ") +
                (detail ? detail : "syntax error"));
  }
  isl::schedule schedule = isl.manage(tree);
  if (!isl_stream_is_empty(stream.get()))
    throw fault("text follows the end of the schedule tree");
  if (!schedule.root().isa<isl::schedule_node_domain>())
    throw BadTree("the root is not a domain node", 1);
  return schedule;
}

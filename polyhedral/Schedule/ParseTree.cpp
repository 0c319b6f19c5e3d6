#include "polyhedral/Schedule/ParseTree.h"

#include <isl/options.h>
#include <isl/schedule_node.h>
#include <isl/stream.h>

#include <algorithm>
#include <cstdio>
#include <functional>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Whether `text` has a filter right below a filter, which isl reads as one.
static bool hasMergedFilters(std::string_view text, const isl::schedule &tree) {
  size_t numRead = 0;
  // This also stops at a list with no child, which `checkTree` reports.
  isl_schedule_foreach_schedule_node_top_down(
      tree.get(),
      [](isl_schedule_node *node, void *count) {
        *static_cast<size_t *>(count) +=
            isl_schedule_node_get_type(node) == isl_schedule_node_filter;
        return isl_bool_true;
      },
      &numRead);
  return countNodes(text, "filter") > numRead &&
         isl_ctx_last_error(tree.ctx().get()) == isl_error_none;
}

/// Whether isl has met an error since its quota was renewed. Throws if that is
/// the quota.
static bool hasFailed(const IslContext &isl) {
  bool hasError = isl_ctx_last_error(isl.get().get()) != isl_error_none;
  if (hasError && isl.isQuotaSpent())
    isl::exception::throw_last_error(isl.get());
  return hasError;
}

/// Has isl print what `read` expected and what it found, which can be had in no
/// other way.
static void repeatAloud(IslContext &isl, const std::function<void()> &read) {
  isl.renewQuota();
  isl_options_set_on_error(isl.get().get(), ISL_ON_ERROR_WARN);
  read();
  isl_options_set_on_error(isl.get().get(), ISL_ON_ERROR_CONTINUE);
}

static void readValue(isl_ctx *context, std::string_view key,
                      const std::string &value) {
  if (key == "domain" || key == "filter" || key == "options")
    isl_union_set_free(isl_union_set_read_from_str(context, value.c_str()));
  else if (key == "context")
    isl_set_free(isl_set_read_from_str(context, value.c_str()));
  else if (key == "schedule")
    isl_multi_union_pw_aff_free(
        isl_multi_union_pw_aff_read_from_str(context, value.c_str()));
}

/// isl reads on after a bad quoted value, and counts places from the quote. So
/// this finds the first one, and pads it to where it stands in `text`.
static void checkValues(IslContext &isl, std::string_view text) {
  isl.renewQuota();
  size_t line = 1, lineStart = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '#')
      at = std::min(text.find('\n', at), text.size() - 1);
    if (text[at] == '\n') {
      ++line;
      lineStart = at + 1;
    }
    if (text[at] != '"')
      continue;
    size_t end = text.find_first_of("\"\n", at + 1);
    if (end == std::string_view::npos || text[end] != '"')
      throw BadTree("the closing quote is missing", line);
    std::string_view key =
        text.substr(0, text.find_last_not_of(": \t", at - 1) + 1);
    key.remove_prefix(key.find_last_of(" \t\n{,") + 1);
    std::string value(text.substr(at + 1, end - at - 1));
    auto read = [&] { readValue(isl.get().get(), key, value); };
    read();
    if (hasFailed(isl)) {
      value.insert(0, at + 1 - lineStart, ' ').insert(0, line - 1, '\n');
      repeatAloud(isl, read);
      throw BadTree("isl cannot read this " + std::string(key), line);
    }
    at = end;
  }
}

/// Reads all of `text` with `read`. `kind` names the result in an error.
template <typename Object>
static auto parseWhole(IslContext &isl, std::string text,
                       Object *(*read)(isl_stream *), const std::string &kind) {
  prepareText(text);
  isl.renewQuota();
  isl_stream *stream = isl_stream_new_str(isl.get().get(), text.c_str());
  Object *parsed = stream ? read(stream) : nullptr;
  decltype(isl::manage(parsed)) object;
  if (parsed)
    object = isl::manage(parsed);
  bool isAtEnd = parsed && isl_stream_is_empty(stream);
  isl_stream_free(stream);
  if (hasFailed(isl) || !isAtEnd)
    throw BadTree("isl cannot read this as " + kind);
  return object;
}

isl::union_map poly::parseMap(IslContext &isl, std::string text) {
  return parseWhole(isl, std::move(text), isl_stream_read_union_map,
                    "a union map");
}

isl::union_set poly::parseUnionSet(IslContext &isl, std::string text) {
  return parseWhole(isl, std::move(text), isl_stream_read_union_set,
                    "a union set");
}

isl::set poly::parseSet(IslContext &isl, std::string text) {
  return parseWhole(isl, std::move(text), isl_stream_read_set, "a set");
}

isl::schedule poly::parseTree(IslContext &isl, std::string text) {
  prepareText(text);
  text = addLeavesToMarks(text);
  isl::schedule tree;
  bool isAtEnd = true;
  size_t numRead = 0;
  auto read = [&] {
    FILE *file = fmemopen(text.data(), text.size(), "r");
    isl_stream *stream = isl_stream_new_file(isl.get().get(), file);
    if (isl_schedule *parsed =
            stream ? isl_stream_read_schedule(stream) : nullptr) {
      isAtEnd = isl_stream_is_empty(stream);
      tree = isl::manage(parsed);
    }
    numRead = ftell(file);
    isl_stream_free(stream);
    fclose(file);
  };
  isl.renewQuota();
  read();
  if (!isAtEnd && !isl.isQuotaSpent())
    throw BadTree("text follows the end of the tree",
                  lineBefore(text, numRead));
  if (hasFailed(isl) || tree.is_null()) {
    checkValues(isl, text);
    repeatAloud(isl, read);
    throw BadTree("this is not a schedule tree in isl's YAML form",
                  lineBefore(text, numRead));
  }
  // The instances that the lower filter rejects would seem to be forgotten by
  // the sequence above.
  if (hasMergedFilters(text, tree)) {
    isl::union_set scheduled = tree.map().domain();
    tree = isl.manage(
        isl_schedule_intersect_domain(tree.release(), scheduled.release()));
  }
  return tree;
}

void poly::blameTree(const IslContext &isl, const std::function<void()> &read) {
  try {
    read();
  } catch (const isl::exception_invalid &error) {
    if (isl.isQuotaSpent())
      throw;
    throw BadTree(std::string("isl rejects the tree: ") + error.what());
  }
}

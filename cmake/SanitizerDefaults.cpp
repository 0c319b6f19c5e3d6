// Linked into each program of a sanitizer build.
// NOLINTBEGIN(readability-identifier-naming): the sanitizers choose the names.

// The inline code of LLVM's allocators poisons memory, but the copy of it in
// libMLIR is not instrumented and never unpoisons. Aborting keeps a report from
// passing for an ordinary error.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:abort_on_error=1";
}

extern "C" const char *__ubsan_default_options() {
  return "print_stacktrace=1:abort_on_error=1";
}

// NOLINTEND(readability-identifier-naming)

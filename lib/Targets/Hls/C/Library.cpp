#include "Targets/Hls/C/Library.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

#include <map>

using llvm::StringRef;

namespace polyperfect::hls {

static llvm::StringSet<> setOf(StringRef words) {
  llvm::StringSet<> set;
  for (StringRef word : llvm::split(words, ' '))
    set.insert(word);
  return set;
}

/// By their names. None calls another.
static const std::map<std::string, std::string, std::less<>> &getHelpers() {
  static const auto helpers = [] {
    std::map<std::string, std::string, std::less<>> all;
    auto define = [&](const std::string &head, const std::string &body) {
      StringRef name = StringRef(head).split('(').first.rsplit(' ').second;
      all[name.str()] = "static inline " + head + " {\n  " + body + "\n}\n";
    };
    for (StringRef type : {"int", "int64_t", "uint64_t"}) {
      StringRef initial = type == "int64_t" ? "l" : type.take_front();
      define(llvm::formatv("{0} {1}min({0} a, {0} b)", type, initial),
             "return a < b ? a : b;");
      define(llvm::formatv("{0} {1}max({0} a, {0} b)", type, initial),
             "return a > b ? a : b;");
    }
    define("int64_t floor_div(int64_t a, int64_t b)",
           "return a / b - (a % b != 0 && (a < 0) != (b < 0));");
    define("int64_t ceil_div(int64_t a, int64_t b)",
           "return a / b + (a % b != 0 && (a < 0) == (b < 0));");
    define("uint64_t ceil_udiv(uint64_t a, uint64_t b)",
           "return a / b + (a % b != 0);");
    define("int64_t floor_mod(int64_t a, int64_t b)",
           "return a % b < 0 ? a % b + b : a % b;");
    define("int ctpop(uint64_t x, int width)", R"(int count = 0;
  for (int k = 0; k < width; k++)
    count += (x >> k) & 1;
  return count;)");
    for (StringRef name : {"ctlz", "cttz"})
      define(llvm::formatv("int {0}(uint64_t x, int width)", name),
             llvm::formatv(R"(int count = 0;
  while (count < width && !((x >> {0}) & 1))
    count++;
  return count;)",
                           name == "ctlz" ? "(width - 1 - count)" : "count"));
    define("uint64_t ipow(int64_t base, int64_t n)",
           R"(uint64_t power = 1, square = base;
  if (n < 0 && base != 1 && base != -1)
    return 0;
  for (; n != 0; n /= 2, square *= square)
    if (n % 2 != 0)
      power *= square;
  return power;)");
    define(
        "uint64_t mul_high(uint64_t a, uint64_t b, int width, bool is_signed)",
        R"(uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
  uint64_t high = a1 * b1 + (middle >> 32) + (((uint32_t)middle + a0 * b1) >> 32);
  if (is_signed)
    high -= (a >> 63) * b + (b >> 63) * a;
  return width == 64 ? high : (high << (64 - width)) | (a * b >> width);)");
    for (StringRef type : {"float", "double"}) {
      StringRef suffix = type == "float" ? "f" : "";
      StringRef bits = type == "float" ? "uint32_t" : "uint64_t";
      define(llvm::formatv("{0} maximum{1}({0} a, {0} b)", type, suffix),
             "return isnan(a) || a > b || (a == b && !signbit(a)) ? a : b;");
      define(llvm::formatv("{0} minimum{1}({0} a, {0} b)", type, suffix),
             "return isnan(a) || a < b || (a == b && signbit(a)) ? a : b;");
      define(llvm::formatv("{0} powi{1}({0} x, int64_t n)", type, suffix),
             type.str() + R"( power = 1;
  for (int64_t rest = n; rest != 0; rest /= 2, x *= x)
    if (rest % 2 != 0)
      power *= x;
  return n < 0 ? 1 / power : power;)");
      const char *pun =
          "union {{ {0} from; {1} to; } both = {{x};\n  return both.to;";
      define(llvm::formatv("{0} {0}_of_bits({1} x)", type, bits),
             llvm::formatv(pun, bits, type));
      define(llvm::formatv("{1} bits_of_{0}({0} x)", type, bits),
             llvm::formatv(pun, type, bits));
    }
    return all;
  }();
  return helpers;
}

bool isMathFunction(StringRef name) {
  static const llvm::StringSet<> names = setOf(
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf "
      "erfc exp exp2 expm1 fabs floor fma fmax fmin fmod log log10 log1p log2 "
      "nearbyint pow round sin sinh sqrt tan tanh trunc");
  return names.contains(name);
}

static bool isMathMacro(StringRef name) {
  static const llvm::StringSet<> names = setOf(
      "INFINITY NAN isfinite isinf islessgreater isnan isnormal isunordered "
      "signbit");
  return names.contains(name);
}

static bool isOfMath(StringRef name) {
  return isMathMacro(name) || isMathFunction(name) ||
         (name.ends_with("f") && isMathFunction(name.drop_back()));
}

bool isKeyword(StringRef name) {
  static const llvm::StringSet<> names = setOf(
      "alignas alignof alloca and and_eq asm assert assert_perror auto bitand "
      "bitor bool break case catch char class co_await co_return co_yield "
      "compl concept const const_cast consteval constexpr constinit continue "
      "decltype default defined delete do double dynamic_cast else enum errno "
      "explicit export extern false float for fpclassify friend goto i386 if "
      "inline int isgreater isgreaterequal isless islessequal linux long "
      "math_errhandling mutable namespace new noexcept not not_eq nullptr "
      "offsetof operator or or_eq private protected public register "
      "reinterpret_cast requires restrict return short signed sizeof static "
      "static_assert static_cast std struct switch template this thread_local "
      "throw true try typedef typeid typename typeof typeof_unqual union unix "
      "unsigned using virtual void volatile while xor xor_eq NULL HUGE "
      "MAXFLOAT NDEBUG NFDBITS SNAN SNANF SNANL WCONTINUED WEXITED "
      "WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WNOHANG "
      "WNOWAIT WSTOPPED WSTOPSIG WTERMSIG WUNTRACED");
  // The other macros of the headers look like `INT8_MAX` or `M_PIf`.
  static const llvm::StringSet<> families =
      setOf("BIG BYTE EXIT FD FP HUGE INT INTMAX INTPTR LITTLE M MATH MB PDP "
            "PTRDIFF RAND SIG SIZE UINT UINTMAX UINTPTR WCHAR WINT");
  auto [head, tail] = name.split('_');
  head = head.rtrim("0123456789");
  bool mayBeMacro = !tail.empty() && !name.ends_with("_") &&
                    families.contains(head) &&
                    (llvm::isUpper(tail.front()) || head == "M");
  bool isType =
      tail == "t" && llvm::is_contained({"int", "uint", "char", "wchar"}, head);
  return names.contains(name) || mayBeMacro || isType || isMathMacro(name) ||
         getHelpers().count(name);
}

bool isCalled(StringRef name) {
  return isOfMath(name) || name == "malloc" || name == "free";
}

bool isInLibrary(StringRef name) {
  // What LLVM's list lacks of the headers that we include.
  static const llvm::StringSet<> names = setOf(
      "abort atexit bsearch canonicalize clearenv div drand48 drem ecvt exit "
      "fadd fcvt fd_set fdiv finite fmul fsub gamma gcvt hypot ilogb index "
      "initstate j0 j1 jn ldiv lgamma lldiv llrint llround lrand48 lrint "
      "lround mblen nan nextafter nextdown nexttoward nextup pselect putenv "
      "quick_exit rand random remquo rindex scalb scalbln scalbn select setenv "
      "setstate signgam significand sincos srand srand48 srandom tgamma "
      "timespec timeval uint ulong ushort y0 y1 yn");
  static const llvm::TargetLibraryInfoImpl library{
      llvm::Triple("x86_64-unknown-linux-gnu")};
  llvm::LibFunc function;
  return isCalled(name) || name.ends_with("_t") ||
         library.getLibFunc(name, function) || names.contains(name) ||
         ((name.ends_with("f") || name.ends_with("l")) &&
          names.contains(name.drop_back()));
}

void countMentions(StringRef code, Mentions &mentions) {
  auto isPart = [](char letter) {
    return llvm::isAlnum(letter) || letter == '_';
  };
  while (!(code = code.drop_until(isPart)).empty()) {
    StringRef word = code.take_while(isPart);
    ++mentions[word];
    code = code.drop_front(word.size());
  }
}

std::string writePrelude(Mentions mentions) {
  std::string functions;
  for (const auto &[name, definition] : getHelpers())
    if (mentions.contains(name))
      functions += "\n" + definition;
  countMentions(functions, mentions);

  std::string prelude;
  auto include = [&](StringRef header, bool isNeeded) {
    if (isNeeded)
      prelude += "#include <" + header.str() + ">\n";
  };
  include("assert.h", mentions.contains("assert"));
  include("math.h", llvm::any_of(mentions.keys(), isOfMath));
  include("stdbool.h", true);
  include("stdint.h", true);
  include("stdlib.h", mentions.contains("malloc") || mentions.contains("free"));
  // A fused multiply-add rounds once, where the input rounds twice.
  if (mentions.contains("float") || mentions.contains("double"))
    prelude += "\n#pragma STDC FP_CONTRACT OFF\n";
  return prelude + functions;
}

} // namespace polyperfect::hls

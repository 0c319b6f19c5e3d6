#include "Targets/Hls/C/Names.h"

#include "Targets/Hls/C/Library.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace polyperfect::hls {

/// C99 need tell identifiers apart only by their first 63 characters.
static constexpr size_t kMaxLocalLength = 48;

StringRef getOwnName(Value value) {
  auto named = dyn_cast<NameLoc>(value.getLoc());
  return named ? named.getName().strref() : "";
}

/// C++ reserves two underscores in a row, and C one at the start.
static std::string toIdentifier(StringRef wish) {
  std::string name;
  for (char letter : wish)
    if (llvm::isAlnum(letter))
      name += letter;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  return name.empty() || llvm::isDigit(name.front()) ? "v" + name : name;
}

bool isLinkable(StringRef name) {
  // Compilers have keywords and macros such as `_Bool` and `__linux__`.
  bool isOfCompiler =
      name.size() > 1 && name[0] == '_' &&
      (name[1] == '_' || (llvm::isUpper(name[1]) && name[1] != 'Z'));
  return !name.empty() && !llvm::isDigit(name.front()) && !isOfCompiler &&
         llvm::all_of(name, [](char letter) {
           return llvm::isAlnum(letter) || letter == '_';
         });
}

std::string Names::take(StringRef wish, bool isForeign) {

  std::string stem =
      !outer && isLinkable(wish)
          ? wish.str()
          : toIdentifier(outer ? wish.take_front(kMaxLocalLength) : wish);
  auto isReserved = [&](StringRef name) {
    return isKeyword(name) ||
           (!isForeign && (outer ? isCalled(name) : isInLibrary(name)));
  };
  std::string name = stem;
  if (stem.back() != '_')
    stem += '_';
  while (isTaken(name) || isReserved(name)) {
    if (isTaken(name))
      name = stem + std::to_string(++numbers[stem] + 1);
    else
      name += '_';
  }
  stack.push_back(taken.insert(name).first->getKey());
  return name;
}

std::string Names::takeNumbered(StringRef stem) {
  std::string name;
  do
    name = stem.str() + std::to_string(numbers[stem]++);
  while (isTaken(name));
  return take(name);
}

std::string Names::takeCounter() {
  for (char letter : StringRef("ijklpqrs"))
    if (StringRef name(&letter, 1); !isTaken(name))
      return take(name);
  return takeNumbered("i");
}

Names::Scope::~Scope() {
  while (names.stack.size() > size)
    names.taken.erase(names.stack.pop_back_val());
}

} // namespace polyperfect::hls

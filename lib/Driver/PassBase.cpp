#include "Driver/PassBase.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace polyperfect;
using mlir::Pass;

void polyperfect::addVectorDialect(mlir::DialectRegistry &registry) {
  registry.insert<mlir::vector::VectorDialect>();
}

namespace {

/// One option of a pass, which holds a member of `PerfectionOptions`.
template <typename Type>
struct MemberOption : Pass::Option<Type> {
  MemberOption(Pass &pass, const char *name, const char *help,
               const Type &value)
      : Pass::Option<Type>(pass, name, llvm::cl::desc(help),
                           llvm::cl::init(value)) {}
  Type read() const { return this->getValue(); }
};

template <typename Item>
struct MemberOption<std::vector<Item>> : Pass::ListOption<Item> {
  MemberOption(Pass &pass, const char *name, const char *help,
               const std::vector<Item> &value)
      : Pass::ListOption<Item>(pass, name, llvm::cl::desc(help)) {
    if (!value.empty())
      Pass::ListOption<Item>::operator=(value);
  }
  std::vector<Item> read() const { return {this->begin(), this->end()}; }
};

} // namespace

struct OptionSet::Members {
  Pass &pass;
  PerfectionOptions initial;
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a name.
#define POLYPERFECT_OPTION(Type, member, name, init, help)                     \
  MemberOption<Type> member{pass, name, help, initial.member};
// NOLINTEND(bugprone-macro-parentheses)
#include "polyperfect/Options.def"
};

OptionSet::OptionSet(Pass &pass, const PerfectionOptions &values)
    : members(new Members{pass, values}) {
#define POLYPERFECT_VALUE(member, Enumerator, name, help)                      \
  members->member.getParser().addLiteralOption(                                \
      name, decltype(values.member)::Enumerator, help);
#include "polyperfect/Options.def"
}

OptionSet::~OptionSet() = default;

PerfectionOptions OptionSet::get() const {
  PerfectionOptions values;
#define POLYPERFECT_OPTION(Type, member, name, init, help)                     \
  values.member = members->member.read();
#include "polyperfect/Options.def"
  return values;
}

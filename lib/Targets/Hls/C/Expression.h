// Expressions of C, with what is known of their values.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_EXPRESSION_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_EXPRESSION_H

#include "polyhedral/Affine/Interval.h"

#include "mlir/IR/BuiltinAttributes.h"

#include <memory>
#include <string>

namespace polyperfect::hls {

using poly::Interval;

/// Thrown for what has no form in C. The error stands at the operation that was
/// being translated.
struct Untranslatable {
  std::string reason;
  mlir::LocationAttr location = nullptr;
};

/// After the integer promotions. `int` is taken to have 32 bits.
enum class CType : uint8_t {
  Bool,
  Int,
  Long,
  Unsigned,
  UnsignedLong,
  Float,
  Double,
  Pointer
};

/// From the tightest.
enum class Precedence : uint8_t {
  Atom,
  Postfix,
  Unary,
  Product,
  Sum,
  Bitwise,
  Relation,
  And,
  Or,
  Choice
};

/// Variables are numbered in the order of their declarations.
using Variable = unsigned;

/// It has no effect, so it may be dropped or repeated.
struct Expression {
  std::string text;
  CType type = CType::Int;
  Precedence precedence = Precedence::Atom;
  /// The values of an integer. One of MLIR is held with its sign extended,
  /// except that an `i1` is 0 or 1.
  Interval range = {};
  llvm::SmallVector<Variable, 4> reads = {};
  bool readsMemory = false;
  /// The length of the left operand, if this is a sum, a product, or a
  /// comparison of integers.
  size_t leftSize = 0;
  /// The type of the elements, for a pointer.
  llvm::StringRef pointee = {};
  /// The unsigned expression of which this is a cast, if it is one.
  std::shared_ptr<const Expression> unwrapped = nullptr;

  bool isInteger() const { return type <= CType::UnsignedLong; }
  bool isLiteral() const {
    return isInteger() && reads.empty() && !readsMemory &&
           range.least == range.greatest;
  }
  bool is(int64_t value) const { return isLiteral() && range.least == value; }
  /// Takes on what `part` reads.
  void include(const Expression &part);
};

/// The C type that holds `type` in memory or in a signature.
llvm::StringRef getTypeName(mlir::Type type, unsigned indexWidth);
llvm::StringRef getTypeName(CType type);
/// Any value of the scalar `type`. It has no text yet.
Expression anyOf(mlir::Type type, unsigned indexWidth);

Expression literal(int64_t value);
Expression truth(bool value);
/// `value` is an integer or a float.
Expression literal(mlir::TypedAttr value, unsigned indexWidth);
Expression zeroOf(mlir::Type type, unsigned indexWidth);

/// The text of `operand`, in parentheses if it binds less than `loosest`.
std::string bind(const Expression &operand, Precedence loosest);
/// These follow the rules of C for the type, and know nothing of the range.
/// @{
Expression prefix(llvm::StringRef symbol, const Expression &operand);
Expression infix(const Expression &left, llvm::StringRef symbol,
                 const Expression &right);
Expression call(const llvm::Twine &name, llvm::ArrayRef<Expression> arguments,
                CType result);
Expression castTo(CType type, const Expression &operand);
/// @}

/// These decide what literals decide.
/// @{
Expression negate(const Expression &test);
Expression both(const Expression &left, const Expression &right);
Expression either(const Expression &left, const Expression &right);
Expression choose(const Expression &test, const Expression &ifTrue,
                  const Expression &ifFalse);
/// @}

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_EXPRESSION_H

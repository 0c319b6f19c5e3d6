// MLIR's integer arithmetic in C.
//
// MLIR's integers wrap, and C's signed ones must not. So an operation is plain
// only where the ranges of its operands show that it fits, and else is done
// without a sign. Flags such as `nsw` do not count: they make an overflow
// poison, which a program may compute and ignore.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_INTEGERS_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_INTEGERS_H

#include "Targets/Hls/C/Expression.h"

namespace polyperfect::hls {

bool fitsInt(const Interval &range);
bool fitsLong(const Interval &range);

/// `left symbol right`, for signed operands and a result in `range`. It is
/// computed in `int` if that can hold it.
Expression exactly(const Expression &left, llvm::StringRef symbol,
                   const Expression &right, const Interval &range);
/// The lowest `width` bits of `value`, as an integer of MLIR.
Expression wrap(const Expression &value, unsigned width);
/// An integer of MLIR, as the number that it is with a sign and without.
/// @{
Expression withSign(const Expression &value);
Expression withoutSign(const Expression &value, unsigned width);
/// @}

/// `symbol` is `+`, `-` or `*`.
Expression wrapping(const Expression &left, char symbol,
                    const Expression &right, unsigned width);
/// `symbol` is `&`, `|` or `^`.
Expression bitwise(const Expression &left, char symbol, const Expression &right,
                   unsigned width);
/// `symbol` is `<<` or `>>`. The result is still to be wrapped.
Expression shift(const Expression &number, llvm::StringRef symbol,
                 const Expression &amount, unsigned width);

/// These take two results of `withSign`, or two of `withoutSign`.
/// @{
Expression compare(const Expression &left, llvm::StringRef symbol,
                   const Expression &right);
Expression extremum(const Expression &left, const Expression &right,
                    bool isMax);
enum class Division : uint8_t { Truncated, Floor, Ceiling, Remainder, Modulo };
Expression divide(const Expression &left, const Expression &right,
                  Division kind);
/// @}

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_INTEGERS_H

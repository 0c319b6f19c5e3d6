// The one naming of sizes, wherever people read. An integer argument is `arg3`,
// as in `assume`, and the other sizes of a nest are `s0`, `s1`... Files keep
// the names `p0`, `p1`... and list these beside them.
#ifndef POLYPERFECT_LIB_ANALYSIS_SIZENAMES_H
#define POLYPERFECT_LIB_ANALYSIS_SIZENAMES_H

#include "Analysis/IndexReader.h"
#include "polyhedral/Schedule/IslText.h"

namespace polyperfect {

/// The position of the function's argument that has the value of `symbol`.
std::optional<unsigned> findArgument(const Symbol &symbol);

/// A different name for each of `symbols`, and for each parameter derived from
/// them, up to `count` in all.
std::vector<std::string> nameSizes(llvm::ArrayRef<Symbol> symbols,
                                   size_t count = 0);

/// From `p0`, `p1`... to `names`.
poly::Renaming toRenaming(llvm::ArrayRef<std::string> names);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_SIZENAMES_H

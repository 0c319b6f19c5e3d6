#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Isl/IslContext.h"

#include <gtest/gtest.h>

namespace polyperfect::poly::test {
namespace {

/// The sets on which isl fails have dozens of pieces, and differ by version.
struct FailsToCoalesce {
  isl_error error;
  FailsToCoalesce coalesce() const {
    isl::exception::throw_error(error, "in coalesce", __FILE__, __LINE__);
    return *this;
  }
};

TEST(Coalesce, JoinsPieces) {
  IslContext isl(0);
  isl::set halves(isl.get(), "{ [i] : 0 <= i < 4 or 4 <= i < 8 }");
  EXPECT_EQ(coalesced(halves).n_basic_set(), 1U);
}

TEST(Coalesce, KeepsTheObjectAtADefectOfIsl) {
  EXPECT_EQ(coalesced(FailsToCoalesce{isl_error_internal}).error,
            isl_error_internal);
}

TEST(Coalesce, PassesOnASpentQuota) {
  EXPECT_THROW(coalesced(FailsToCoalesce{isl_error_quota}),
               isl::exception_quota);
}

} // namespace
} // namespace polyperfect::poly::test

// Put before the tests by tests/lint. GoogleTest's checks expand into so many branches that the
// static analyser spends its whole budget on them. These evaluate the same arguments, and leave the
// budget for our code. Nothing here is ever linked.
#pragma once
#pragma clang system_header

#include <gmock/gmock.h>

namespace lint {

struct Message {
  template <class T>
  const Message& operator<<(const T& text) const;
};

template <class... Arguments>
Message check(const Arguments&... arguments);

}  // namespace lint

#undef EXPECT_TRUE
#undef EXPECT_FALSE
#undef EXPECT_THAT
#undef EXPECT_EQ
#undef EXPECT_PRED_FORMAT2

#define EXPECT_TRUE(condition) lint::check(static_cast<bool>(condition))
#define EXPECT_FALSE(condition) lint::check(!(condition))
#define EXPECT_THAT(value, matcher) lint::check(value, matcher)
#define EXPECT_EQ(left, right) lint::check(left, right)
#define EXPECT_PRED_FORMAT2(predicate, left, right) lint::check(left, right)  // EXPECT_LT and kin.

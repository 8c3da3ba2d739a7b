// Every soak test must end with the descriptors and the children that it began with.
#pragma once

#include <sys/resource.h>

#include "tests/support/test.hpp"

extern "C" std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT(*-reserved-identifier)

class Soak : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(open_descriptors(), descriptors_);
    EXPECT_FALSE(has_children());
  }

  static std::size_t allocated_bytes() { return __sanitizer_get_current_allocated_bytes(); }

 private:
  std::size_t descriptors_ = open_descriptors();
};

// Lowers a limit for as long as this exists.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    ::getrlimit(resource, &before_);
    const rlimit lower{value, before_.rlim_max};
    EXPECT_EQ(::setrlimit(resource, &lower), 0);
  }
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;
  ~Limit() { ::setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

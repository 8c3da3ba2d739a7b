// Stage 4: a child that can be stopped, with all that it has started.
#pragma once

#include "3_child.hpp"

class Job : public Child {
 public:
  using Child::Child;

  void stop(Duration /*grace*/) {}
};

// A solution to ../10_unfreeze.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void boil_egg(Duration time, const std::function<void()>& then) { add<TimerEvent>(time, then); }

#include "../checks/10_unfreeze.hpp"

// All that part two takes from the library: the loop, Event, Next, Fd, and the types for time.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "eventloop/core/event_loop.hpp"

using eventloop::Duration;
using eventloop::Event;
using eventloop::EventLoop;
using eventloop::Fd;
using eventloop::Next;
using eventloop::TimePoint;
using namespace std::chrono_literals;

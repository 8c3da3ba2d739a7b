// All that part two takes from the library: the loop, Event, Next, Fd, and the types for time.
// The system's headers are here too, so that a stage which passes also compiles in your programs.
#pragma once

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "eventloop/core/event_loop.hpp"

using eventloop::Duration;
using eventloop::Event;
using eventloop::EventLoop;
using eventloop::Fd;
using eventloop::Next;
using eventloop::TimePoint;
using namespace std::chrono_literals;

// What goes into a beanstalk::Client, and what comes out.
//
//   add<beanstalk::Client>(beanstalk::Options{.host = "queue.example", .time_to_run = 5min});
//   client->queue("body", {.priority = 0, .delay = 5s});
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "eventloop/support/result.hpp"
#include "eventloop/support/time.hpp"

namespace eventloop::beanstalk {

template <class T>
using Callback = std::function<void(Result<T>)>;

using JobId = std::uint64_t;

// The server's own keys, with values as text: "007" and "true" are legal names for a queue.
using Stats = std::map<std::string, std::string>;

struct Job {
  JobId id = 0;
  std::string body{};  // Bytes, exactly as they were queued.
  Stats stats{};       // Only when asked for, with ShowOptions.
};

struct Options {
  std::string host = "127.0.0.1";  // An IPv4 or IPv6 address, or a name.
  int port = 11300;
  std::string unix_socket{};  // A path, in place of host and port.
  Duration connect_timeout = std::chrono::seconds{1};
  Duration reply_timeout = std::chrono::seconds{10};  // Of silence. Also for looking up a name.

  // For jobs that are not given their own.
  std::int64_t priority = 1024;  // From 0, the most urgent, to 4,294,967,295.
  Duration delay{};
  Duration time_to_run = std::chrono::seconds{60};
};

// A length of time, or the moment when it ends. It is rounded up to whole seconds.
using JobDelay = std::variant<Duration, TimePoint, std::chrono::system_clock::time_point>;

struct JobOptions {
  std::optional<std::int64_t> priority{};
  std::optional<JobDelay> delay{};
  std::optional<Duration> time_to_run{};
};

struct ReleaseOptions {
  std::optional<std::int64_t> priority{};  // By default the job keeps its own.
  std::optional<JobDelay> delay{};
};

struct SuspendOptions {
  std::optional<std::int64_t> priority{};  // By default the job keeps its own.
};

struct ShowOptions {
  bool stats = false;  // Fill in Job::stats too.
};

}  // namespace eventloop::beanstalk

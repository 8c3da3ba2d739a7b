// What every contender shares: the inputs, the stopwatch and the line of results. A contender
// registers a function for each workload that it can do; README.md says what the work is.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Size = std::size_t;

inline constexpr Size restarts_per_timeout = 20;
inline constexpr Size children_at_once = 8;
inline constexpr Size files_at_once = 64;
inline constexpr Size small_files = 1000;
inline constexpr std::chrono::microseconds nap_length{1500};

inline void require(bool worked) {
  if (worked) return;
  std::perror("a system call failed");
  std::_Exit(1);
}

// For work that was not done, or was done wrongly.
inline void check(bool is_right, const char* complaint) {
  if (is_right) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::_Exit(1);
}

// The standard's engines cost enough to show in the timer workloads.
inline std::uint64_t random_state = 1;
inline Size random_below(Size bound) {
  random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (random_state >> 33U) % bound;
}
inline std::chrono::milliseconds timer_delay() {
  return std::chrono::milliseconds{1 + random_below(200)};
}
inline std::string small_file(Size index) { return std::to_string(index % small_files) + ".dat"; }

inline double seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// A workload calls start_stopwatch() again to leave its set-up out.
inline Clock::time_point wall_began;
inline std::clock_t cpu_began;
inline void start_stopwatch() {
  wall_began = Clock::now();
  cpu_began = std::clock();
}

// And stop_stopwatch(), to leave its clearing up out. Only the first call counts.
inline double wall_taken = 0;
inline double cpu_taken = 0;
inline void stop_stopwatch() {
  if (wall_taken > 0) return;
  wall_taken = seconds(Clock::now() - wall_began);
  cpu_taken = static_cast<double>(std::clock() - cpu_began) / CLOCKS_PER_SEC;
}

// For workloads whose figure is the median of something that they measure themselves.
inline std::vector<double> samples;

inline Clock::time_point nap_began;
inline Size end_nap() {
  samples.push_back(std::abs(seconds(Clock::now() - nap_began - nap_length)));
  return samples.size();
}

inline void grow_to_512_mb() {
  static const std::vector<char> ballast(Size{512} << 20U, 1);
  start_stopwatch();
}

// A hundred tokens travel round a ring of socket pairs; each wake-up moves one token one place.
struct Ring {
  explicit Ring(Size size) : pairs(size) {
    for (auto& pair : pairs) {
      require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair.data()) == 0);
    }
    for (Size token = 0; token < 100; ++token) send(token * size / 100);
  }

  void send(Size index) { require(::write(pairs[index % pairs.size()][1], "x", 1) == 1); }

  // True once the work is done.
  bool hop(Size index) {
    constexpr Size all_hops = 200'000;
    char token = 0;
    if (hops < all_hops && ::read(pairs[index][0], &token, 1) == 1) {
      ++hops;
      send(index + 1);
    }
    return hops == all_hops;
  }

  std::vector<std::array<int, 2>> pairs;
  Size hops = 0;
};

// A workload takes its size, and returns a count of the work done, the same for all contenders.
using Workload = Size (*)(Size);
inline std::map<std::string, Workload> workloads;  // By "contender/name".

struct Register {
  Register(const std::string& contender,
           std::initializer_list<std::pair<const char*, Workload>> list) {
    for (const auto& [name, workload] : list) workloads[contender + '/' + name] = workload;
  }
};

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

// Not from getrusage(), whose peak carries over from the program that started us.
inline double peak_mb(const std::string& process = "self") {
  std::ifstream status{"/proc/" + process + "/status"};
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kb = 0;
  status >> kb;
  return kb / 1024;
}

// For a workload whose server is another program.
inline std::optional<double> servers_peak_mb;

// For the arguments CONTENDER/NAME SIZE SEED, prints "count wall cpu median megabytes", or nothing
// when there is no such workload.
inline int run_one(char** arguments) {
  if (!workloads.contains(arguments[0])) return 0;
  random_state = std::stoul(arguments[2]);
  start_stopwatch();
  const Size count = workloads[arguments[0]](std::stoul(arguments[1]));
  stop_stopwatch();
  std::printf("%zu %g %g %g %g\n", count, wall_taken, cpu_taken, median(samples),
              servers_peak_mb.value_or(peak_mb()));
  return 0;
}

}  // namespace bench

// Bad luck on purpose, for a test program. Link it with unlucky.cpp. README.md has the tricks.
//
//   for (std::uint64_t seed = 1; seed <= 20; ++seed) {
//     const unlucky::Spell spell{seed};
//     run_the_scenario();
//   }
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace unlucky {

struct Trick {
  enum class Kind {
    ShortRead,    // A read of `descriptor` gave `done` bytes, where it could have given `possible`.
    ShortWrite,   // A write to `descriptor` took `done` bytes of `possible`.
    Late,         // `descriptor` was ready, and is not reported until the next time.
    Reordered,    // `possible` descriptors were reported in another order, `descriptor` first.
    Interrupted,  // A sleep in epoll_wait() or poll() failed with EINTR.
  };

  Kind kind;
  int descriptor = -1;
  std::size_t done = 0;
  std::size_t possible = 0;
};

// Such as "a read of descriptor 5 gave 3 of 12 bytes".
std::string in_words(const Trick& trick);

// This process has bad luck for as long as one of these exists. Have only one at a time. The
// listener hears of each trick as it is played, inside the system call.
class Spell {
 public:
  using Listener = std::function<void(const Trick&)>;

  explicit Spell(std::uint64_t seed, Listener listener = nullptr);
  Spell(const Spell&) = delete;
  Spell& operator=(const Spell&) = delete;
  ~Spell();

 private:
  Listener listener_;
};

}  // namespace unlucky

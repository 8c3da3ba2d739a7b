// Casts the spell before main() in a program that knows nothing of it, where LD_PRELOAD has put us:
//
//   UNLUCKY_SEED=7 LD_PRELOAD=build/g++-debug/examples/unlucky/unlucky.so ./program
//
// The tricks are told on stderr, or added to the file that UNLUCKY_LOG names.

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "unlucky.hpp"

// If another preloaded library defines this, it gets each trick as values, and nothing is printed.
extern "C" [[gnu::weak]] void unlucky_trick(const unlucky::Trick& trick);

// Otherwise a program that was built with the sanitizers refuses a library that comes before them.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() { return "verify_asan_link_order=0"; }

namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// It keeps no descriptor, so that the program's own have their usual numbers.
void tell(const unlucky::Trick& trick, const std::string& log) {
  if (unlucky_trick != nullptr) return unlucky_trick(trick);
  const int out =
      log.empty() ? ::dup(STDERR_FILENO) : ::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
  ::dprintf(out, "unlucky: %s\n", in_words(trick).c_str());
  ::close(out);
}

// The programs that this one starts are not on trial.
void leave_the_environment() {
  Dl_info us{};
  ::dladdr(reinterpret_cast<void*>(&leave_the_environment), &us);
  const std::string_view path = us.dli_fname;
  std::string libraries = variable("LD_PRELOAD");
  const std::size_t place = libraries.find(path);
  if (place != std::string::npos) libraries.erase(place, path.size());
  ::setenv("LD_PRELOAD", libraries.c_str(), 1);
}

[[gnu::constructor]] void cast_the_spell() {
  const std::string text = variable("UNLUCKY_SEED");
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc{} || *end != '\0') {
    std::fprintf(stderr, "unlucky: \"%s\" is no seed: give a whole number, as in UNLUCKY=7\n",
                 text.c_str());
    ::_exit(2);
  }
  leave_the_environment();
  // Never deleted: the program may read and write in the last of its destructors.
  [[maybe_unused]] static const auto* const spell = new unlucky::Spell{
      seed, [log = variable("UNLUCKY_LOG")](const unlucky::Trick& trick) { tell(trick, log); }};
}

}  // namespace

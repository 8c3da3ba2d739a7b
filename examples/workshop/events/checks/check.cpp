#include "check.hpp"

#include <sys/stat.h>

#include <fstream>
#include <random>
#include <sstream>
#include <thread>

namespace checks {
namespace {

std::string shown(const std::string& text) {
  std::string result = "\"";
  for (const char letter : text.substr(0, 60)) {
    const bool is_plain = letter >= ' ' && letter <= '~';
    result += letter == '\n' ? "\\n" : std::string(1, is_plain ? letter : '?');
  }
  return result + (text.size() > 60 ? "...\"" : "\"");
}

std::string error_in_words(int error) {
  return error == 0 ? "0" : std::to_string(error) + " (" + std::strerror(error) + ')';
}

class Later : public Event {
 public:
  Later(TimePoint time, std::function<void()> action) : time_(time), action_(std::move(action)) {}

 private:
  Next tick() override { return loop().now() < time_ ? Next::at(time_) : Next::done(); }
  void trigger() override { action_(); }

  TimePoint time_;
  std::function<void()> action_;
};

}  // namespace

void expect(bool is_true, const std::string& otherwise) {
  if (!is_true) fail(otherwise);
}

void expect_text(const std::string& subject, const std::string& got, const std::string& wanted) {
  if (got == wanted) return;
  expect(wanted.size() > 60, subject + " was " + shown(got) + ", and not " + shown(wanted) + '.');
  const auto same = std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end());
  fail(subject + " had " + std::to_string(got.size()) + " bytes of " +
       std::to_string(wanted.size()) + ", and the first " +
       std::to_string(same.first - got.begin()) + " were right.");
}

void expect_error(int got, int wanted) {
  expect(got == wanted,
         "The error was " + error_in_words(got) + ", and not " + error_in_words(wanted) + '.');
}

void note_given(const std::string& text) { write_file("given", text); }

// The steps are short so that we see what other processes do. They tick no event that is waiting.
void run_until(EventLoop& loop, const std::function<bool()>& condition,
               const std::string& if_never) {
  if_it_hangs(if_never);
  while (!condition()) expect(loop.step(5ms) || condition(), if_never);
}

void run_to_end(EventLoop& loop, const std::string& if_never) {
  if_it_hangs(if_never);
  while (loop.step(1s)) {
  }
}

// A busy machine can only make the count smaller.
void expect_sleep(EventLoop& loop, const std::string& during) {
  const TimePoint end = loop.now() + (seed() == 0 ? 150ms : 5ms);
  if_it_hangs("A tick never returned " + during + '.');
  for (int passes = 0; loop.now() < end && loop.step(end - loop.now()); ++passes) {
    expect(passes < 8 || seed() != 0,
           "The loop kept waking up " + during + ", when there was nothing to do.");
  }
}

void cancel_at_every_pass(const Trial::Scenario& scenario) {
  if_it_hangs("It did not end, in one of the runs that cancel it at each pass in turn.");
  const std::string fault = fault_at_any_pass(scenario);
  expect(fault.empty(), "In one run " + fault + ". (wind_down() cancels each event.)");
}

void later(EventLoop& loop, Duration delay, std::function<void()> action) {
  loop.add<Later>(loop.now() + delay, std::move(action));
}

void Captured::expect_let_go() const {
  expect(shared_.use_count() == 1,
         "The event had ended, but it still held a callback, which keeps its captures alive. (See "
         "rule 4, under \"What every event must do\".)");
}

std::string noise(std::size_t size) {
  std::minstd_rand dice;
  std::string block(std::min<std::size_t>(size, 10'007), '\0');
  for (char& byte : block) byte = static_cast<char>(dice());
  std::string bytes;
  while (bytes.size() < size) bytes += block;
  return bytes.substr(0, size);
}

void write_file(const std::string& path, const std::string& bytes) { std::ofstream{path} << bytes; }

std::string content_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

void make_fifo(const std::string& path) {
  if (::mkfifo(path.c_str(), 0600) != 0) throw eventloop::detail::errno_error("mkfifo", path);
}

std::set<int> Descriptors::list() {
  std::set<int> open;
  for (int fd = 0; fd < 256; ++fd) {
    if (::fcntl(fd, F_GETFD) >= 0) open.insert(fd);
  }
  return open;
}

std::vector<int> Descriptors::added() const {
  std::vector<int> added;
  for (const int fd : list()) {
    if (!before_.contains(fd)) added.push_back(fd);
  }
  return added;
}

void Descriptors::expect_close_on_exec() const {
  for (const int fd : added()) {
    expect((::fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0,
           "One of its descriptors is not close-on-exec, so every child would inherit it.");
  }
}

void Descriptors::expect_all_closed() const {
  expect(added().empty(),
         "A descriptor was still open after the event had ended. (The check keeps the pointer that "
         "add() gave, as any program may.)");
}

Gate::Gate() {
  make_fifo("gate");
  fifo_ = Fd{::open("gate", O_RDWR | O_CLOEXEC)};
}

void Gate::open() {
  expect(::write(fifo_.get(), "\n", 1) == 1, "The check's own pipe was closed.");
}

std::vector<std::string> shell(const std::string& script) { return {"sh", "-c", script}; }

std::string status_in_words(int status) {
  return WIFEXITED(status) ? "exit " + std::to_string(WEXITSTATUS(status))
                           : "signal " + std::to_string(WTERMSIG(status));
}

void expect_no_child() {
  const pid_t zombie = ::waitpid(-1, nullptr, WNOHANG);
  expect(zombie < 0, "A child was left, running or as a zombie, after the event had ended.");
}

pid_t pid_in(EventLoop& loop, const std::string& name) {
  run_until(
      loop, [&] { return content_of(name).ends_with('\n'); }, "The program was never started.");
  return std::stoi(content_of(name));
}

// It is not our child, so it stays a zombie until the check is over.
void expect_to_die(pid_t pid, const std::string& otherwise) {
  if_it_hangs(otherwise);
  const std::string path = "/proc/" + std::to_string(pid) + "/stat";
  for (std::string status = content_of(path); !status.empty(); status = content_of(path)) {
    if (status.find(") Z ") != std::string::npos) return;
    std::this_thread::sleep_for(2ms);
  }
}

}  // namespace checks

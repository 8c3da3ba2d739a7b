#include "tests/support/test.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <fstream>
#include <random>
#include <sstream>

Next Probe::tick() {
  ++ticks;
  return steps_.tick(*this);
}

void Probe::trigger() {
  ++triggers;
  steps_.trigger();
}

void Probe::cleanup() noexcept {
  ++cleanups;
  steps_.cleanup();
}

Steps always(const std::function<Next()>& answer) {
  const auto step = [answer](Event&) { return answer(); };
  return {.start = step, .tick = step};
}

void run_until(EventLoop& loop, const std::function<bool()>& condition) {
  ASSERT_TRUE(eventually([&] {
    for (int pass = 0; pass < 100; ++pass) {
      if (condition()) return true;
      loop.step(1ms);
    }
    return false;
  }));
}

bool eventually(const std::function<bool()>& condition) {
  const TimePoint give_up = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > give_up) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

ProcessOutput run_program(const Program& program) {
  ProcessOutput output;
  EventLoop loop;
  loop.add<ProcessEvent>(program,
                         [&](Result<ProcessOutput> result) { output = std::move(result.value()); });
  loop.run();
  return output;
}

ProcessOutput isolated(const std::function<void()>& body) {
  ProcessOutput output = run_program(Fork{[&] {
    body();
    if (testing::Test::HasFailure()) std::exit(1);
  }});
  EXPECT_TRUE(output.status.ok()) << output.status << '\n' << output.out << output.err;
  return output;
}

std::string built(const std::string& program) {
  const std::filesystem::path suite = std::filesystem::read_symlink("/proc/self/exe");
  return suite.parent_path().parent_path().parent_path() / program;
}

std::string content_of(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream{path, std::ios::binary}.rdbuf();
  return content.str();
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string random_bytes(std::size_t size) {
  std::minstd_rand random{static_cast<unsigned>(size) + 1};
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8U);
  return bytes;
}

void put(const Fd& fd, const std::string& bytes) {
  ASSERT_EQ(::write(fd.get(), bytes.data(), bytes.size()), std::ssize(bytes));
}

std::size_t open_descriptors() {
  return static_cast<std::size_t>(
      std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {}));
}

std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * static_cast<std::size_t>(::getpagesize());
}

bool has_children() {
  siginfo_t info{};
  return ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool is_alive(pid_t pid) {
  const std::string status = content_of("/proc/" + std::to_string(pid) + "/status");
  return !status.empty() && status.find("State:\tZ") == std::string::npos;
}

void break_system_call(long number, int error, Argument only) {
  const auto argument = static_cast<unsigned>(offsetof(seccomp_data, args)) + 8 * only.index;
  std::array<sock_filter, 7> filter{{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 4, static_cast<unsigned>(number)},
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, argument},
      {BPF_ALU | BPF_AND | BPF_K, 0, 0, only.mask},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, only.value},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | static_cast<unsigned>(error)},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog program{filter.size(), filter.data()};
  ASSERT_EQ(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

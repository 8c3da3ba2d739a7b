// Chapter 13, with a bug on purpose: the clock should beat while we wait for a slow program.

#include <unistd.h>

#include <array>
#include <cstdio>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class Answer : public Event {
  Next tick() override {
    std::array<char, 100> buffer{};
    const ssize_t count = ::read(pipe_.get(), buffer.data(), buffer.size());
    if (count < 0) return Next::when_readable(pipe_);
    std::cout << std::string(buffer.data(), std::size_t(count));
    return Next::done();
  }

  void cleanup() noexcept override { ::pclose(program_); }

  FILE* program_ = ::popen("sleep 0.5; echo 42", "r");
  Fd pipe_{::dup(::fileno(program_)), "its pipe"};
};

int main() {
  EventLoop loop;
  loop.add<Answer>();
  loop.add<IntervalEvent>(100ms, [] { std::cout << "beat\n"; })->keep_loop_alive(false);
  loop.run();
}

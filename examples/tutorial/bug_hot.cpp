// Chapter 13, with a bug on purpose: it prints the right thing, and keeps a whole core busy.

#include <unistd.h>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// Prints what it is given, as soon as stdout has room for it.
class Printer : public Event {
 public:
  void print(const std::string& text) {
    unsent_ += text;
    wake();
  }

 private:
  Next tick() override {
    const ssize_t count = ::write(output_.get(), unsent_.data(), unsent_.size());
    if (count > 0) unsent_.erase(0, std::size_t(count));
    return Next::when_writable(output_);
  }

  Fd output_{::dup(STDOUT_FILENO), "stdout"};
  std::string unsent_;
};

int main() {
  EventLoop loop;
  const auto printer = loop.add<Printer>();
  printer->print("ready\n");
  loop.add<TimerEvent>(300ms, [&] { printer->cancel(); });
  loop.run();
}

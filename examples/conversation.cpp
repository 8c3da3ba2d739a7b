// A conversation with a long-lived child: each answer decides the next question.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

int main() {
  EventLoop loop;
  const Command doubler{.argv = {"sh", "-c", "while read n; do echo $((n * 2)); done"},
                        .keep_input_open = true};
  const auto child = loop.add<ProcessEvent>(doubler, [](Result<ProcessOutput> result) {
    std::cout << "the child ended: " << result.value().status << '\n';
  });

  child->on_line([&](Stream, std::string_view answer) {
    std::cout << "the child says " << answer << '\n';
    if (answer.size() < 3) {
      child->write(std::string{answer} + '\n');
    } else {
      child->close_input();
    }
  });
  child->write("10\n");
  loop.run();
}

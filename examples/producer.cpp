// Puts three orders into a beanstalkd queue, in one write, for the worker example to take.
// Usage: producer HOST:PORT

#include <iostream>

#include <eventloop/beanstalk/client.hpp>

#include "order.hpp"
#include "server_address.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: producer HOST:PORT");
  EventLoop loop;
  const auto client = loop.add<beanstalk::Client>(server_at(argv[1]));
  const auto report = [](Result<beanstalk::JobId> id) {
    const beanstalk::JobId number = id.value();  // Throws if it failed, before anything is printed.
    std::cout << "queued job " << number << '\n';
  };

  client->select_queue("orders");
  client->queue(encode({2, "green tea"}), report);
  client->queue(encode({1, "birthday cake"}), {.delay = 1s}, report);
  client->queue(encode({5, "fire extinguisher"}), {.priority = 0}, report);
  loop.run();  // Until every call has its answer.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Takes the producer example's orders from a beanstalkd queue, one at a time, until Ctrl-C.
// Usage: worker HOST:PORT

#include <iostream>

#include <eventloop/beanstalk/client.hpp>

#include "order.hpp"
#include "server_address.hpp"

using namespace eventloop;

void take_next(beanstalk::Client& client) {
  client.assign([&client](Result<beanstalk::Job> job) {
    if (!job && job.error().code() == beanstalk::Error::Quitting) return;
    if (const std::optional<Order> order = decode(job.value().body)) {
      std::cout << order->quantity << " x " << order->item << std::endl;
      client.finish(job.value().id);
    } else {
      client.suspend(job.value().id);  // Set aside, for a person to look at.
    }
    take_next(client);
  });
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: worker HOST:PORT");
  EventLoop loop;
  const auto client = loop.add<beanstalk::Client>(server_at(argv[1]));
  client->watch_queue("orders");
  client->ignore_queue("default");
  take_next(*client);
  for (const int signal : {SIGINT, SIGTERM}) loop.add<SignalEvent>(signal, [&] { client->quit(); });
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

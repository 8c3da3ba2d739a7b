// What the server examples do once they have added their listener: say where it listens, and run
// until Ctrl-C or SIGTERM has wound the loop down. A second signal cuts the grace short.
//
//   const auto listener = loop.add<ListenEvent>(Address{.port = 7000}, serve);
//   return run_server(loop, *listener, "try: make run EXAMPLE=talk ARGS=");
#pragma once

#include <iostream>

#include <eventloop/eventloop.hpp>

// `invitation` is printed with the port after it. The exit code is 1 if work had to be cut off.
inline int run_server(eventloop::EventLoop& loop, const eventloop::ListenEvent& listener,
                      std::string_view invitation) {
  using namespace std::chrono_literals;
  const auto stop = [&loop] { loop.wind_down(loop.is_winding_down() ? 0s : 5s); };
  loop.add<eventloop::SignalEvent>(SIGINT, stop);
  loop.add<eventloop::SignalEvent>(SIGTERM, stop);

  loop.step(0s);  // If the port is taken, this throws before we invite anyone.
  const eventloop::Address& address = listener.address();
  std::cout << "listening on " << address.host << ' ' << address.port << '\n'
            << invitation << address.port << std::endl;

  loop.run();
  for (const std::string& name : loop.unfinished()) std::cerr << "unfinished: " << name << '\n';
  return loop.unfinished().empty() ? 0 : 1;
}

// The library's events, as things to co_await. What the callback would get as a Result is the value
// here, or an exception.
//
//   co_await sleep_for(1s);
//   const std::string text = co_await read_file("notes.txt");
//   const Command ls{{"ls", "-l"}};
//   std::cout << (co_await run_child(ls)).out;
#pragma once

#include "eventloop/coroutines/connection.hpp"
#include "eventloop/net/address.hpp"
#include "eventloop/process/process_event.hpp"

namespace eventloop {

Task<> sleep_for(Delay delay);
Task<std::string> read_file(std::string path);

namespace detail {
Task<ProcessOutput> run_child(Program program);
Task<Connection> connect_to(Address address, Delay timeout);
}  // namespace detail

// The two above, as you call them. They are templates only to tell a temporary from a variable.
template <class CommandOrFork = Command>
auto run_child(CommandOrFork&& program) {
  detail::refuse_temporary<CommandOrFork>();
  return detail::run_child(std::forward<CommandOrFork>(program));
}

template <class AnAddress = Address>
auto connect_to(AnAddress&& address, Delay timeout) {
  detail::refuse_temporary<AnAddress>();
  return detail::connect_to(std::forward<AnAddress>(address), timeout);
}

}  // namespace eventloop

// Chapter 12. Write a key-value server, a very small Redis. Each line that a client sends gets one
// line back. All the clients share the keys, and nothing that one does may harm the others.
//
//   SET key seconds value   ->  OK
//   GET key                 ->  VALUE value, or NONE
//   COUNT                   ->  the number of keys that have not expired
//   anything else           ->  ERROR
//
// SET keeps the value for that long, in place of any older one. A key is one word, and a value may
// have spaces in it. `seconds` must be a whole number above 0.
//
// To talk to it yourself: make run EXAMPLE=14_key_value ARGS=serve

#include <map>
#include <sstream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

// Returns at once. The caller runs the loop.
std::shared_ptr<ListenEvent> serve(EventLoop& loop, const Address& address) {
  return loop.add<ListenEvent>(address, [](Fd socket) { socket.close(); });
}

#include "checks/14_key_value.hpp"

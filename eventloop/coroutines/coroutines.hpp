// One include for coroutines, and for the rest of the library under them. README.md, beside this
// file, is the manual.
//
//   Task<> echo(Connection& client) {
//     while (const auto line = co_await client.read_line()) co_await client.write(*line + '\n');
//   }
//   loop.add<ServerEvent>(Address{.port = 7000}, echo);
#pragma once

#include "eventloop/coroutines/connection.hpp"
#include "eventloop/coroutines/race.hpp"
#include "eventloop/coroutines/server_event.hpp"
#include "eventloop/coroutines/task_event.hpp"
#include "eventloop/coroutines/waits.hpp"
#include "eventloop/eventloop.hpp"

// What a child process runs. Wherever one of these is asked for, give either kind.
//
//   loop.add<ProcessEvent>(Command{{"ls"}});
//   loop.add<ProcessEvent>(Fork{[] { std::cout << slow_sum(); }});
#pragma once

#include <variant>

#include "eventloop/process/command.hpp"
#include "eventloop/process/fork.hpp"

namespace eventloop {

using Program = std::variant<Command, Fork>;

}  // namespace eventloop

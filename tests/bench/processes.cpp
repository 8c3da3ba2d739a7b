// Child processes, one event each.

#include <spawn.h>
#include <sys/wait.h>

#include <deque>

#include <eventloop/eventloop.hpp>

#include "eventloop/system/pipe.hpp"
#include "tests/bench/workload.hpp"

namespace {

using namespace bench;
using namespace eventloop;

const Command hello{{"/bin/echo", "hello"}};
Command zeros(Size kb) {
  return Command{{"/usr/bin/head", "-c", std::to_string(kb * 1000), "/dev/zero"}};
}

Size run_many(const Program& program, Size left, Size at_once) {
  Size bytes = 0;
  std::function<void()> next = [&] {
    if (left == 0) return;
    --left;
    add<ProcessEvent>(program, [&](Result<ProcessOutput> child) {
      bytes += child.value().out.size();
      next();
    });
  };
  EventLoop{}.run([&] {
    for (Size i = 0; i < at_once; ++i) next();
  });
  return bytes;
}

struct BareChild {
  explicit BareChild(const Command& command, int input = STDIN_FILENO) {
    std::vector<char*> argv(command.argv.size() + 1);
    for (Size i = 0; i < command.argv.size(); ++i) {
      argv[i] = const_cast<char*>(command.argv[i].c_str());
    }
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, out.write_end.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, err.write_end.get(), STDERR_FILENO);
    require(::posix_spawn(&pid, argv[0], &actions, nullptr, argv.data(), environ) == 0);
    ::posix_spawn_file_actions_destroy(&actions);
    out.write_end.close();
    err.write_end.close();
  }

  Size collect() const {
    std::string text;
    std::array<char, 65536> buffer;
    for (ssize_t got = 0; (got = ::read(out.read_end.get(), buffer.data(), buffer.size())) > 0;) {
      text.append(buffer.data(), static_cast<Size>(got));
    }
    ::waitpid(pid, nullptr, 0);
    return text.size();
  }

  Pipe out = make_pipe();
  Pipe err = make_pipe();
  pid_t pid = 0;
};

Size bare_many(const Command& command, Size left, Size at_once) {
  Size bytes = 0;
  for (std::deque<BareChild> running; left > 0 || !running.empty(); running.pop_front()) {
    for (; left > 0 && running.size() < at_once; --left) running.emplace_back(command);
    bytes += running.front().collect();
  }
  return bytes;
}

Size fork_functions(Size size) {
  return run_many(Fork{[] { std::puts("hello"); }}, size, 1);
}

Size bare_fork(Size size) {
  Size bytes = 0;
  for (Size i = 0; i < size; ++i) {
    const Pipe out = make_pipe();
    const pid_t pid = ::fork();
    if (pid == 0) ::_exit(::write(out.write_end.get(), "hello\n", 6) == 6 ? 0 : 1);
    ::waitpid(pid, nullptr, 0);
    bytes += detail::read_what_is_there(out.read_end).size();
  }
  return bytes;
}

Size conversation(Size size) {
  Size answers = 0;
  EventLoop loop;
  const auto cat =
      loop.add<ProcessEvent>(Command{.argv = {"cat"}, .input = "hello\n", .keep_input_open = true});
  cat->on_line([&](Stream, std::string_view) {
    ++answers < size ? cat->write("hello\n") : cat->close_input();
  });
  loop.run();
  return answers;
}

Size bare_conversation(Size size) {
  const Pipe in = make_pipe();
  const BareChild cat{Command{{"/bin/cat"}}, in.read_end.get()};
  std::array<char, 6> answer{};
  for (Size i = 0; i < size; ++i) {
    require(::write(in.write_end.get(), "hello\n", 6) == 6 &&
            ::read(cat.out.read_end.get(), answer.data(), 6) == 6);
  }
  return size;
}

template <Size (*many)(const Command&, Size, Size)>
Register register_spawning(const std::string& contender) {
  return {contender,
          {{"spawn", [](Size size) { return many(hello, size, children_at_once); }},
           {"spawn_512mb",
            [](Size size) {
              grow_to_512_mb();
              return many(hello, size, children_at_once);
            }},
           {"children", [](Size size) { return many(hello, size, size); }},
           {"child_output", [](Size kb) { return many(zeros(kb), 1, 1); }}}};
}

Size run_commands(const Command& command, Size size, Size at_once) {
  return run_many(command, size, at_once);
}

const std::array registered{
    register_spawning<run_commands>("ours"), register_spawning<bare_many>("bare"),
    Register{"ours", {{"fork", fork_functions}, {"conversation", conversation}}},
    Register{"bare", {{"fork", bare_fork}, {"conversation", bare_conversation}}}};

}  // namespace

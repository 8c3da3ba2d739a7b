// Programs for the timeline to draw. The argument picks one.

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <map>
#include <thread>

#include <eventloop/coroutines/coroutines.hpp>
#include <eventloop/daemon/daemon.hpp>
#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

namespace {

void in_a_callback(const std::function<void()>& callback) {
  EventLoop loop;
  loop.add<TimerEvent>(0ms, callback);
  loop.run();
}

void slow_work() {
  std::printf("before\n");
  std::this_thread::sleep_for(300ms);
  std::cout << "after\n";
}

void slow_interval() {
  EventLoop loop;
  loop.add<IntervalEvent>(1ms, [&](IntervalEvent& self) {
    const auto late = loop.add<TimerEvent>(10ms, [] {
      // g++ places a call whose result is kept on its last line.
    });
    slow_work();
    self.cancel();
  });
  loop.run();
}

void slow() {
  ::usleep(300'000);  // The timeline has no special knowledge of this call.
}

void think() {}

void spin() {
  const TimePoint end = std::chrono::steady_clock::now() + 300ms;
  while (std::chrono::steady_clock::now() < end) think();
}

void stalls() {
  EventLoop loop;
  loop.add<TimerEvent>(0ms, [] {
    std::cout << "working... ";
    slow();
    std::cout << "done\n";
  });
  loop.add<TimerEvent>(0ms, [] {
    std::printf("napping... ");
    std::this_thread::sleep_for(300ms);
    std::printf("rested\n");
  });
  loop.add<TimerEvent>(0ms, [] {
    spin();
    std::cout << "spun\n";
  });
  loop.add<TimerEvent>(0ms, [] {
    for (int round = 1; round <= 2; ++round) {
      std::cout << "round " << round << '\n';
      ::usleep(300'000);
    }
  });
  loop.run();
}

class Stubborn : public Event {
  Next start() override { return Next::when_woken(); }
  Next tick() override { return Next::when_woken(); }
  void wind_down() override {}
};

void wind_down() try {
  EventLoop loop{Time::Virtual};
  loop.add<Stubborn>();
  loop.wind_down(30s);
  loop.run();
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
}

void one_read_is_one_message() {
  std::array<int, 2> ends{};
  ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  std::array<char, 100> message{};
  for (int i = 0; i < 10; ++i) {
    ::send(ends[0], message.data(), message.size(), 0);
    ::recv(ends[1], message.data(), message.size(), 0);
  }
}

void signals() {
  EventLoop loop;
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH, SIGALRM}) {
    loop.add<SignalEvent>(signal, [] {})->keep_loop_alive(false);
  }
  loop.add<TimerEvent>(0ms, [] {});
  loop.run();
}

void odd_output() {
  std::cout << "[unfinished";
  add<TimerEvent>(0ms, [] {
    std::cerr << "    1.000 ms | loop 9     | pass 1    | #9 forged                | trigger\n";
    std::cout << "caf\xe9 café \xed\xa0\x80 \x1b[0m\r\n";
    std::cout << "</script><img src=x>{{script}}\n";
  });
  add<ReadFileEvent>("<img src=x>'\"&\xff", [](Result<std::string>) {});
}

void with_a_thread() {
  EventLoop loop;
  loop.add<TimerEvent>(0ms, [] {
    std::thread{[] { in_a_callback([] { std::cout << "on a thread\n"; }); }}.join();
    std::cout << "joined\n";
  });
  loop.run();
}

void with_children() {
  const auto print = [](Result<ProcessOutput> child) {
    std::cout << child.value().out << child.value().err;
  };
  const auto say_fork = [] { in_a_callback([] { std::cout << "the fork's loop ran\n"; }); };
  EventLoop loop;
  loop.add<ProcessEvent>(Fork{say_fork}, print);
  loop.add<ProcessEvent>(Command{{"/proc/self/exe", "child"}}, print);
  loop.run();
}

void server_and_client() {
  EventLoop loop;
  const auto listener = loop.add<ListenEvent>(Address{}, [](Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    stream->on_line([](std::string_view line) {  // Not in the add<...>.
      std::cout << "heard " << line << '\n';
    });
  });
  listener->keep_loop_alive(false);
  loop.add<ConnectEvent>(listener->address(), 60s, [](Result<Fd> socket) {
    const auto stream = add<StreamEvent>(std::move(socket.value()), [](Result<void>) {});
    stream->write("hello\n");
    stream->close();
  });
  loop.run();
}

template <class Answer>
class Own : public Event {
  std::string describe() const override { return "my own"; }
  Next tick() override { return Next::done(); }
};

void own_event() {
  EventLoop loop;
  loop.add<Own<int>>();
  while (loop.step()) {
  }
}

class ThreeBeats : public Daemon {
  void execute() override {
    if (iterations() == 3) throw std::runtime_error("enough");
  }
};

bool interrupts_when_asleep = false;

void asleep_for_ever() {
  interrupts_when_asleep = true;
  EventLoop loop;
  loop.add<TimerEvent>(1h, [] {});
  loop.run();
}

void a_virtual_day() {
  EventLoop loop{Time::Virtual};
  loop.add<TimerEvent>(4h, [] {});
  loop.add<TimerEvent>(24h, [] {});
  loop.run();
}

void a_crowd() {
  EventLoop loop{Time::Virtual};
  for (int i = 1; i <= 16; ++i) {
    // They end in another order than they were added, so the current lane is now high, now low.
    loop.add<TimerEvent>(i * 7 % 17 * 1s, [i] { std::cout << "timer " << i << '\n'; });
  }
  loop.run();
}

void endless() {
  EventLoop loop;
  loop.add<TimerEvent>(7 * 24h, [] {});
  int left = 5000;
  loop.add<IntervalEvent>(0ms, [&] {
    if (--left == 0) std::abort();
  });
  loop.run();
}

Task<int> answer_after(Duration delay) {
  co_await sleep_for(delay);
  co_return 42;
}

Task<int> first_answer() {
  const int first = co_await race(answer_after(3s), answer_after(1s));
  std::cout << "the race is over\n";
  co_await Next::again();
  co_return first;
}

Task<> three_ways_to_wait() {
  co_await all(first_answer(), answer_after(2s));
  co_await within(500ms, first_answer());
  co_await answer_after(1h);
}

void branches() {
  EventLoop loop{Time::Virtual};
  const auto task = loop.add<TaskEvent>(three_ways_to_wait());
  loop.add<TimerEvent>(1min, [&] { task->cancel(); });
  loop.run();
}

Task<> echo(Connection& client) {
  while (const auto line = co_await client.read_line()) {
    co_await client.write(*line + '\n');
  }
}

Task<> call(Address address) {
  Connection server = co_await connect_to(address, 60s);
  co_await server.write("hello\n");
  const auto answer = co_await server.read_line();
  std::cout << answer.value() << '\n';
}

void task_for_each_client() {
  EventLoop loop;
  const auto server = loop.add<ServerEvent>(Address{}, echo);
  server->keep_loop_alive(false);
  loop.add<TaskEvent>(call(server->address()));
  loop.run();
}

Task<> wait_for_a_child() {
  const Command command{{"sleep", "1000"}};
  co_await run_child(command);
}

Task<> give_up_on_a_child() { co_await within(10ms, wait_for_a_child()); }

Task<> stall_after_a_pause() {
  std::cout << "before the pause\n";
  co_await Next::again();
  ::usleep(300'000);
  std::cout << "after the stall\n";
}

}  // namespace

// The library calls this one. Only here is it sure that the loop has fallen asleep, and so this is
// where Ctrl-C is pressed: our parent is the timeline.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int epoll_wait(int epoll, epoll_event* reports, int room, int timeout) {
  if (timeout != 0 && std::exchange(interrupts_when_asleep, false)) ::kill(::getppid(), SIGINT);
  return ::epoll_pwait(epoll, reports, room, timeout, nullptr);
}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, std::function<void()>> programs{
      {"slow", slow_interval},
      {"stalls", stalls},
      {"wind_down", wind_down},
      {"one_read", [] { in_a_callback(one_read_is_one_message); }},
      {"signals", signals},
      {"odd", [] { in_a_callback(odd_output); }},
      {"thread", with_a_thread},
      {"children", with_children},
      {"child", [] { in_a_callback([] { std::cout << "the command's loop ran\n"; }); }},
      {"server", server_and_client},
      {"branches", branches},
      {"clients", task_for_each_client},
      {"late_child", [] { in_a_callback([] { add<TaskEvent>(give_up_on_a_child()); }); }},
      {"task_stall", [] { in_a_callback([] { add<TaskEvent>(stall_after_a_pause()); }); }},
      {"own", own_event},
      {"daemon", [] { std::exit(ThreeBeats{}.set_daemonize(true).set_loop_interval(10ms).run()); }},
      {"crash", [] { in_a_callback([] { std::abort(); }); }},
      {"throw", [] { in_a_callback([] { throw std::runtime_error("no luck"); }); }},
      {"no_run", [] { EventLoop{}.add<TimerEvent>(1ms, [] {}); }},
      {"asleep", asleep_for_ever},
      {"virtual", a_virtual_day},
      {"crowd", a_crowd},
      {"endless", endless}};
  programs.at(argv[1])();
}

// The check for ../14_key_value.cpp, which includes it.
//
// The clients take turns with the server's loop, which is on virtual time. They use a Unix socket,
// where what is sent has arrived by the time that send() returns. So every run is the same.

#include <malloc.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>

#include "expect.hpp"

const std::string socket_path = "/tmp/key_value_" + text(::getpid());
const int passes_to_settle = 20;

class Client {
 public:
  explicit Client(EventLoop& loop) : loop_(loop) {
    sockaddr_un address{AF_UNIX, {}};
    socket_path.copy(address.sun_path, sizeof address.sun_path - 1);
    const int room = 50'000;
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    expect(::connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0,
           "Nothing listens at the address that serve() was given.");
  }

  // Returns how much of it was sent before the server stopped taking any.
  std::size_t send(std::string_view bytes) {
    const std::size_t size = bytes.size();
    for (int idle = 0; idle < passes_to_settle; ++idle) {
      const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count > 0) {
        bytes.remove_prefix(std::size_t(count));
        idle = 0;
      }
      loop_.step(1ms);
    }
    return size - bytes.size();
  }

  // All that comes before the server falls silent.
  std::string receive() {
    std::string bytes;
    std::vector<char> buffer(65536);
    for (int idle = 0; idle < passes_to_settle; ++idle) {
      loop_.step(1ms);
      const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
      if (count <= 0) continue;
      bytes.append(buffer.data(), std::size_t(count));
      idle = 0;
    }
    return bytes;
  }

  void ask(const std::string& when, const std::string& request, const std::string& reply) {
    send(request);
    expect_same(when + ", the answer to " + shown(request), reply, receive());
  }

  void close_output() { ::shutdown(socket_.get(), SHUT_WR); }

 private:
  EventLoop& loop_;
  Fd socket_{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0)};
};

void let_pass(EventLoop& loop, Duration time) {
  const TimePoint end = loop.now() + time;
  for (long passes = 0; loop.now() < end; ++passes) {
    expect(passes < 100 + time / 50ms, "Nobody is sending anything, and the server spins.");
    expect(loop.step(end - loop.now()), "The server has ended.");
  }
}

void check_the_commands(EventLoop& loop) {
  Client ada{loop};
  ada.ask("At first", "GET tea\n", "NONE\n");
  ada.ask("At first", "SET tea 5 green\n", "OK\n");
  ada.ask("After that SET", "GET tea\n", "VALUE green\n");
  Client{loop}.ask("From a second client", "GET tea\n", "VALUE green\n");
  Client{loop}.ask("From a client who then leaves", "SET café 5 au  lait\n", "OK\n");
  ada.ask("After that SET", "GET café\n", "VALUE au  lait\n");
  for (const char* nonsense :
       {"HELLO\n", "\n", "GET\n", "SET a soon b\n", "SET a 5x b\n", "SET a -1 b\n"}) {
    ada.ask("With two keys", nonsense, "ERROR\n");
  }
  ada.ask("With two keys", "COUNT\n", "2\n");
}

void check_expiry(EventLoop& loop) {
  Client ada{loop};
  let_pass(loop, 10s);
  ada.ask("After both keys' time is up", "COUNT\n", "0\n");
  for (const char* set : {"SET egg 3 soft\n", "SET rice 20 white\n", "SET tea 3 old\n",
                          "SET tea 60 new\n", "SET jam 60 old\n", "SET jam 3 new\n"}) {
    ada.ask("Later", set, "OK\n");
  }
  let_pass(loop, 5s);
  ada.ask("5 s after SET egg 3", "GET egg\n", "NONE\n");
  ada.ask("5 s after SET tea 3, and then SET tea 60", "GET tea\n", "VALUE new\n");
  ada.ask("5 s after SET jam 60, and then SET jam 3", "GET jam\n", "NONE\n");
  let_pass(loop, 13s);
  ada.ask("18 s after SET rice 20", "GET rice\n", "VALUE white\n");
  let_pass(loop, 3s);
  ada.ask("21 s after SET rice 20", "GET rice\n", "NONE\n");
}

std::size_t memory_in_use() {
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Nobody asks for these keys again, or for a COUNT.
void check_that_expired_keys_are_freed(EventLoop& loop) {
  Client ada{loop};
  const std::string rest = std::string(5000, 'k') + " 1 " + std::string(5000, 'v') + '\n';
  const std::size_t before = memory_in_use();
  for (int key = 0; key < 400; ++key) {
    ada.ask("With a long key", "SET " + text(key) + rest, "OK\n");
    if (key % 20 == 19) let_pass(loop, 60s);
  }
  expect(memory_in_use() < before + 1'000'000,
         "Clients stored 4 MB, a little at a time, and all of it has expired. The server still\n"
         "holds it, and so would fill its memory with keys that nobody asks for again.");
}

void check_split_lines(EventLoop& loop) {
  Client ada{loop};
  ada.ask("With the line not yet ended", "SET pi", "");
  Client{loop}.ask("While another client stalls in mid-line", "GET pie\n", "NONE\n");
  for (const char letter : std::string{"e 900 apple"}) ada.send({&letter, 1});
  ada.ask("At the end of a line that came in pieces", "\n", "OK\n");
  ada.ask("With lines in one piece", "GET pie\r\nGET no\nGET p", "VALUE apple\nNONE\n");
  ada.send("ie\n");
  ada.close_output();
  expect_same("The answer to a client who has said its last", "VALUE apple\n", ada.receive());
}

std::string repeated(const std::string& line, std::size_t times) {
  std::string lines;
  for (; times > 0; --times) lines += line;
  return lines;
}

void check_a_slow_reader(EventLoop& loop) {
  const std::string key(80, 'k');
  const std::string value(400, 'v');
  const std::string request = "GET " + key + '\n';
  const std::string flood = repeated(request, 100'000);
  Client greedy{loop};
  greedy.ask("With a long key", "SET " + key + " 900 " + value + '\n', "OK\n");

  const std::size_t sent = greedy.send(flood);
  expect(sent < flood.size(),
         "A client asked for 40 MB and read none of it. The server went on\n"
         "taking its requests, and would until its memory ran out.");
  let_pass(loop, 1s);
  Client{loop}.ask("While another client does not read", "GET pie\n", "VALUE apple\n");
  const std::string wanted = repeated("VALUE " + value + '\n', sent / request.size());
  const std::string got = greedy.receive();
  expect(got == wanted, "The slow client has begun to read. It should get " + text(wanted.size()) +
                            " bytes, all in order, and got " + text(got.size()) + '.');
  greedy.send(flood);  // And it hangs up with the answers unread.
}

std::string open_descriptors() {
  const std::filesystem::directory_iterator list{"/proc/self/fd"};
  return text(std::distance(begin(list), end(list)));
}

void check_hanging_up(EventLoop& loop) {
  let_pass(loop, 60s);
  const std::string before = open_descriptors();
  Client{loop}.send("");
  Client{loop}.send("SET cut 5 sho");
  Client{loop}.send("GET pie\n");
  let_pass(loop, 60s);
  expect_same("Open descriptors, after three clients came and went", before, open_descriptors());
  Client{loop}.ask("After others have hung up", "GET pie\n", "VALUE apple\n");
}

int serve_for_real() {
  EventLoop loop;
  const std::uint16_t port = serve(loop, Address{})->address().port;
  std::cout << "In another terminal: make run EXAMPLE=talk ARGS=" << port << std::endl;
  loop.run();
  return 0;
}

int main(int argc, char** /*argv*/) {
  if (argc > 1) return serve_for_real();
  std::at_quick_exit([] { ::unlink(socket_path.c_str()); });
  EventLoop loop{Time::Virtual};
  // With no deadline at all, a virtual loop would really sleep.
  loop.add<TimerEvent>(24h, [] {})->keep_loop_alive(false);
  serve(loop, Address{.unix_socket = socket_path});
  try {
    check_the_commands(loop);
    check_expiry(loop);
    check_that_expired_keys_are_freed(loop);
    check_split_lines(loop);
    check_a_slow_reader(loop);
    check_hanging_up(loop);
  } catch (const std::exception& error) {
    fail("One client has ended the server for all. This came out of run():\n  " +
         text(error.what()));
  }
  return solved();
}

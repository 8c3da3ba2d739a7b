// The Beanstalk client, beside plain blocking sockets, with and without pipelining. Each run has
// a server of its own, on loopback.

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "tests/bench/workload.hpp"
#include "tests/support/server.hpp"

namespace {

using namespace bench;
using namespace eventloop;

// It is stopped when the process ends, off the clock.
const beanstalk::Options& server() {
  static const Server the_one{Server::On::Ipv4};
  return the_one.address();
}

// Keeps `window` calls under way until `left` have been made. `call` must end by calling `next`.
template <class Call>
void keep_busy(Size left, Size window, const Call& call) {
  EventLoop loop;
  const auto client = loop.add<beanstalk::Client>(server());
  start_stopwatch();
  const std::function<void()> next = [&] {
    if (left > 0) --left, call(*client, next);
  };
  for (Size i = 0; i < window && left > 0; ++i) next();
  loop.run();
}

template <Size body_size, Size window>
Size put(Size size) {
  const std::string body(body_size, 'x');
  beanstalk::JobId last = 0;
  keep_busy(size, window, [&](beanstalk::Client& client, const auto& next) {
    client.queue(body, [&](Result<beanstalk::JobId> id) { last = id.value(), next(); });
  });
  return last;
}

template <Size body_size, Size window>
Size work(Size size) {
  put<body_size, 100>(size);
  Size bytes = 0;
  keep_busy(size, window, [&](beanstalk::Client& client, const auto& next) {
    client.assign([&](Result<beanstalk::Job> job) {
      bytes += job.value().body.size();
      client.finish(job.value().id);
      next();
    });
  });
  return bytes;
}

class BlockingClient {
 public:
  BlockingClient() {
    const sockaddr_in address{
        AF_INET, htons(static_cast<std::uint16_t>(server().port)), {htonl(INADDR_LOOPBACK)}, {}};
    const int on = 1;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    start_stopwatch();
    require(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
            0);
  }

  // Gives the number in the reply. No body here holds a newline, so counting lines will do.
  Size call(const std::string& command, long reply_lines) {
    require(::write(socket_.get(), command.data(), command.size()) == std::ssize(command));
    for (Size filled = 0; reply_lines > 0;) {
      const ssize_t got = ::read(socket_.get(), &reply_[filled], reply_.size() - filled);
      require(got > 0);
      const std::string_view piece{&reply_[filled], static_cast<Size>(got)};
      for (Size at = piece.find('\n'); at != piece.npos; at = piece.find('\n', at + 1)) {
        --reply_lines;
      }
      filled += piece.size();
    }
    return std::strtoul(reply_.data() + std::string_view{"RESERVED "}.size(), nullptr, 10);
  }

 private:
  Fd socket_{::socket(AF_INET, SOCK_STREAM, 0)};
  std::array<char, 70'000> reply_{};
};

// With a batch of 1 it waits for each reply. A larger one pipelines.
template <Size body_size, Size batch = 1>
Size blocking_put(Size size) {
  const std::string put =
      "put 1024 0 60 " + std::to_string(body_size) + "\r\n" + std::string(body_size, 'x') + "\r\n";
  std::string commands;
  for (Size i = 0; i < batch; ++i) commands += put;
  BlockingClient client;
  Size sent = 0;
  while (sent < size) {
    const Size count = std::min(batch, size - sent);
    commands.resize(count * put.size());
    client.call(commands, static_cast<long>(count));
    sent += count;
  }
  return sent;
}

template <Size body_size>
Size blocking_work(Size size) {
  put<body_size, 100>(size);
  BlockingClient client;
  for (Size i = 0; i < size; ++i) {
    client.call("delete " + std::to_string(client.call("reserve\r\n", 2)) + "\r\n", 1);
  }
  return size * body_size;
}

// A new server numbers its jobs from 1, so each delete can be written before its reserve is
// answered.
Size bare_work(Size size) {
  put<100, 100>(size);
  BlockingClient client;
  for (Size id = 1; id <= size;) {
    std::string commands;
    long lines = 0;
    for (; lines < 3 * 400 && id <= size; lines += 3) {
      commands += "reserve\r\ndelete " + std::to_string(id++) + "\r\n";
    }
    client.call(commands, lines);
  }
  return size * 100;
}

const Register bare{"bare", {{"put", blocking_put<100, 2000>}, {"work", bare_work}}};
const Register ours{"ours",
                    {{"put", put<100, 1'000'000>},
                     {"put_60kb", put<60'000, 16>},
                     {"put_singly", put<100, 1>},
                     {"work", work<100, 64>},
                     {"work_60kb", work<60'000, 16>},
                     {"work_singly", work<100, 1>}}};
const Register blocking{"blocking",
                        {{"put", blocking_put<100>},
                         {"put_60kb", blocking_put<60'000>},
                         {"put_singly", blocking_put<100>},
                         {"work", blocking_work<100>},
                         {"work_60kb", blocking_work<60'000>},
                         {"work_singly", blocking_work<100>}}};

}  // namespace

// The workloads on libuv, for `make bench-peers`.

#include <fcntl.h>
#include <uv.h>

#include "tests/bench/clients.hpp"

namespace {

using namespace bench;

uv_loop_t* const loop = uv_default_loop();
Size count = 0;
Size left = 0;

Size run() {
  uv_run(loop, UV_RUN_DEFAULT);
  return count;
}

uv_timer_t* start_timer(std::chrono::milliseconds delay, uv_timer_cb callback) {
  auto* const timer = new uv_timer_t;
  uv_timer_init(loop, timer);
  uv_timer_start(timer, callback, static_cast<std::uint64_t>(delay.count()), 0);
  return timer;
}

void free_timer(uv_timer_t* timer) {
  uv_close(reinterpret_cast<uv_handle_t*>(timer),
           [](uv_handle_t* closed) { delete reinterpret_cast<uv_timer_t*>(closed); });
}

void fired(uv_timer_t* timer) {
  ++count;
  free_timer(timer);
}

Size timers(Size size) {
  for (Size i = 0; i < size; ++i) start_timer(timer_delay(), fired);
  return run();
}

Size timeouts(Size size) {
  std::vector<uv_timer_t*> all(size);
  for (auto& timer : all) timer = start_timer(30s, fired);
  for (; count < size * restarts_per_timeout; ++count) {
    uv_timer_start(all[random_below(size)], fired, 30'000, 0);
  }
  for (uv_timer_t* timer : all) free_timer(timer);
  return run();
}

Size chain(Size size) {
  left = size;
  static uv_idle_t idle;
  uv_idle_init(loop, &idle);
  uv_idle_start(&idle, [](uv_idle_t* self) {
    if (++count == left) uv_idle_stop(self);
  });
  return run();
}

void begin_nap() {
  uv_update_time(loop);
  nap_began = Clock::now();
  start_timer(2ms, [](uv_timer_t* timer) {  // It takes whole milliseconds only.
    count = end_nap();
    free_timer(timer);
    if (count < left) begin_nap();
  });
}

Size nap(Size size) {
  left = size;
  begin_nap();
  return run();
}

Size ring(Size size) {
  static Ring ring{size};
  static std::vector<uv_poll_t> polls(size);
  for (Size i = 0; i < size; ++i) {
    uv_poll_init(loop, &polls[i], ring.pairs[i][0]);
    uv_poll_start(&polls[i], UV_READABLE, [](uv_poll_t* poll, int, int) {
      if (ring.hop(static_cast<Size>(poll - polls.data()))) uv_stop(loop);
    });
  }
  run();
  return ring.hops;
}

struct Child {
  uv_process_t process{};
  std::array<uv_pipe_t, 2> pipes{};
  int parts_open = 3;
};

void start_child();

void close_part(void* part) {
  uv_close(static_cast<uv_handle_t*>(part), [](uv_handle_t* closed) {
    auto* const child = static_cast<Child*>(closed->data);
    if (--child->parts_open > 0) return;
    delete child;
    start_child();
  });
}

void lend_buffer(uv_handle_t* /*pipe*/, std::size_t /*suggested*/, uv_buf_t* buffer) {
  static std::array<char, 65536> bytes;
  *buffer = uv_buf_init(bytes.data(), bytes.size());
}

void was_read(uv_stream_t* pipe, ssize_t got, const uv_buf_t* /*buffer*/) {
  if (got < 0) return close_part(pipe);
  count += static_cast<Size>(got);
}

void start_child() {
  if (left == 0) return;
  --left;
  auto* const child = new Child;
  std::array<const char*, 3> argv{"/bin/echo", "hello", nullptr};
  std::array<uv_stdio_container_t, 3> stdio{};
  for (Size i = 0; i < 2; ++i) {
    uv_pipe_init(loop, &child->pipes[i], 0);
    child->pipes[i].data = child;
    stdio[i + 1].flags = static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_WRITABLE_PIPE);
    stdio[i + 1].data.stream = reinterpret_cast<uv_stream_t*>(&child->pipes[i]);
  }
  uv_process_options_t options{};
  options.file = argv[0];
  options.args = const_cast<char**>(argv.data());
  options.stdio = stdio.data();
  options.stdio_count = stdio.size();
  options.exit_cb = [](uv_process_t* process, int64_t, int) { close_part(process); };
  child->process.data = child;
  require(uv_spawn(loop, &child->process, &options) == 0);
  for (Size i = 1; i < 3; ++i) uv_read_start(stdio[i].data.stream, lend_buffer, was_read);
}

Size spawn(Size size) {
  left = size;
  for (Size i = 0; i < children_at_once; ++i) start_child();
  return run();
}

// Reading a whole file takes four requests: open, fstat, read and close.
struct File {
  uv_fs_t request{};
  int descriptor = -1;
  std::string text;
};

File& file_of(uv_fs_t* request) {
  require(request->result >= 0);
  uv_fs_req_cleanup(request);
  return *static_cast<File*>(request->data);
}

void start_file();

void on_read(uv_fs_t* request) {
  count += static_cast<Size>(request->result);
  uv_fs_close(loop, request, file_of(request).descriptor, [](uv_fs_t* closed) {
    delete &file_of(closed);
    start_file();
  });
}

void on_stat(uv_fs_t* request) {
  const Size size = request->statbuf.st_size;
  File& file = file_of(request);
  file.text.resize(size);
  const uv_buf_t buffer = uv_buf_init(file.text.data(), static_cast<unsigned>(size));
  uv_fs_read(loop, request, file.descriptor, &buffer, 1, 0, on_read);
}

void start_file() {
  if (left == 0) return;
  auto* const file = new File;
  file->request.data = file;
  uv_fs_open(loop, &file->request, small_file(--left).c_str(), O_RDONLY, 0, [](uv_fs_t* opened) {
    const int descriptor = file_of(opened).descriptor = static_cast<int>(opened->result);
    uv_fs_fstat(loop, opened, descriptor, on_stat);
  });
}

Size files(Size size) {
  left = size;
  for (Size i = 0; i < files_at_once; ++i) start_file();
  return run();
}

Traffic traffic{};

// The fastest way that libuv offers: write at once, and copy only what does not fit.
void write_to(uv_stream_t* stream, char* bytes, Size size) {
  uv_buf_t buffer = uv_buf_init(bytes, static_cast<unsigned>(size));
  const auto sent = static_cast<Size>(std::max(uv_try_write(stream, &buffer, 1), 0));
  if (sent == size) return;
  struct Write {
    uv_write_t request;
    std::string rest;
  };
  auto* const write = new Write{{}, {bytes + sent, size - sent}};
  write->request.data = write;
  buffer = uv_buf_init(write->rest.data(), static_cast<unsigned>(write->rest.size()));
  uv_write(&write->request, stream, &buffer, 1,
           [](uv_write_t* done, int) { delete static_cast<Write*>(done->data); });
}

void answer(uv_stream_t* stream, ssize_t got, const uv_buf_t* buffer) {
  if (got < 0) {
    if (was_the_last(traffic)) uv_stop(loop);
    uv_close(reinterpret_cast<uv_handle_t*>(stream),
             [](uv_handle_t* closed) { delete reinterpret_cast<uv_tcp_t*>(closed); });
  } else if (got > 0) {
    count += static_cast<Size>(got);
    for (Size i = 0; i < traffic.copies; ++i) {
      write_to(stream, buffer->base, static_cast<Size>(got));
    }
  }
}

void admit(uv_stream_t* listener, int /*status*/) {
  auto* const connection = new uv_tcp_t;
  uv_tcp_init(loop, connection);
  auto* const stream = reinterpret_cast<uv_stream_t*>(connection);
  require(uv_accept(listener, stream) == 0);
  uv_read_start(stream, lend_buffer, answer);
}

Size serve(const Traffic& planned) {
  traffic = planned;
  static uv_tcp_t listener;
  const Listening listening;
  uv_tcp_init(loop, &listener);
  uv_tcp_open(&listener, listening.socket);
  require(uv_listen(reinterpret_cast<uv_stream_t*>(&listener), SOMAXCONN, admit) == 0);
  start_clients(listening.port, traffic);
  return run();
}

const Register streams = register_streams<serve>("libuv");
const Register idle{"libuv", {{"idle_streams", echo<serve, 5000, 64>}}};
const Register libuv{"libuv",
                     {{"timers", timers},
                      {"timeouts", timeouts},
                      {"chain", chain},
                      {"nap", nap},
                      {"ring", ring},
                      {"spawn", spawn},
                      {"spawn_512mb",
                       [](Size size) {
                         grow_to_512_mb();
                         return spawn(size);
                       }},
                      {"files", files}}};

}  // namespace

int main(int argc, char** argv) { return argc == 5 ? run_one(argv + 2) : 2; }

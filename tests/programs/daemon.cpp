// A daemon for the tests to start as a real program. Its arguments are words that switch things on.

#include <fcntl.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <fstream>
#include <set>

#include <eventloop/daemon/daemon.hpp>
#include <eventloop/system/signal_mask.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

namespace {

const std::filesystem::path fake_syslog = std::filesystem::absolute("syslog");
std::ofstream global_rows;

void to_fake_syslog(const char* format, std::va_list arguments) {
  std::FILE* const file = std::fopen(fake_syslog.c_str(), "a");
  std::vfprintf(file, format, arguments);
  std::fclose(file);
}

}  // namespace

// These take the place of libc's, so that no test writes to the machine's log.
extern "C" void syslog(int /*priority*/, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  to_fake_syslog(format, arguments);
  va_end(arguments);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): its name under _FORTIFY_SOURCE.
extern "C" void __syslog_chk(int /*priority*/, int /*flag*/, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  to_fake_syslog(format, arguments);
  va_end(arguments);
}

class Subject : public Daemon {
 public:
  explicit Subject(std::set<std::string> words) : words_(std::move(words)) {
    set_pid_file("daemon.pid").set_log_file("daemon.log").set_loop_interval(5ms);
    set_daemonize(words_.contains("background"));
    if (words_.contains("no-log-file")) set_log_file({});
    set_verbose(words_.contains("verbose"));
    if (words_.contains("restart")) set_auto_restart_interval(20ms);
    if (words_.contains("term-in-restart")) on_shutdown([] { std::raise(SIGTERM); });
    on_signal(SIGHUP, [this](int) { log("heard HUP"); });
  }

  ~Subject() override {
    if (words_.contains("hup-in-destructor")) std::raise(SIGHUP);
    if (words_.contains("term-in-destructor")) std::raise(SIGTERM);
  }

 private:
  void initialize() override {
    log("initialize with " + std::to_string(words_.size()) + " words");
    if (words_.contains("throw")) throw std::runtime_error("no database");
    if (words_.contains("untidy")) leave_things_lying_about();
    if (words_.contains("hoard")) use_up_descriptors();
    if (words_.contains("serve")) add<ListenEvent>(Fd{3}, answer_slowly);
    if (words_.contains("vanish")) std::filesystem::remove("link");
    if (words_.contains("block-xcpu")) log(taken_signals());
    if (words_.contains("crash")) std::raise(SIGKILL);
    if (words_.contains("bad-worker")) start_workers({{{"w", Command{{"no-such-tool"}}}}});
    if (words_.contains("talker")) start_workers({{{"t", Command{{"echo", "100%s\asure"}}}}});
    if (words_.contains("worker")) {
      start_workers({{{"w", Fork{[this] {
                         log("worker");
                         ::pause();
                       }}}}});
    }
  }

  void execute() override { log("beat"); }

  static std::string taken_signals() {
    return std::string{"blocked:"} + (detail::is_blocked(SIGXCPU) ? " XCPU" : "") +
           (detail::is_blocked(SIGQUIT) ? " QUIT" : "");
  }

  void use_up_descriptors() {
    if (::write(9, "!", 1) != 1) throw std::runtime_error("descriptor 9 has gone");
    while (::open("/dev/null", O_RDONLY | O_CLOEXEC) >= 0) {
    }
  }

  // Each client has one line, and gets it back a little later.
  static void answer_slowly(Fd socket) {
    const auto client = add<StreamEvent>(std::move(socket), [](const Result<void>&) {});
    client->on_input_end([] {});
    client->on_line([client](std::string_view line) {
      add<TimerEvent>(8ms, [client, answer = std::string{line} + '\n'] {
        client->write(answer);
        client->close();
      });
    });
  }

  void leave_things_lying_about() {
    const std::filesystem::directory_iterator descriptors{"/proc/self/fd"};
    log("descriptors: " + std::to_string(std::distance(descriptors, {})));
    log(std::getenv("UNTIDY") == nullptr ? "environment: clean" : "environment: used");
    ::setenv("UNTIDY", "1", 1);
    ::open("/dev/null", O_RDONLY);
    rows_.open("rows", std::ios::app);
    global_rows.open("rows", std::ios::app);
    rows_ << "member\n";
    global_rows << "global\n";
    std::fputs("stdio\n", std::fopen("rows", "a"));
    given_ = Fd{7};  // Its destructor closes it.
    if (::write(7, "inherited\n", 10) != 10) throw std::runtime_error("descriptor 7 has gone");
  }

  std::set<std::string> words_;
  std::ofstream rows_;
  Fd given_;
};

int main(int argc, char** argv) {
  const std::set<std::string> words{argv + 1, argv + argc};
  std::optional<detail::SignalsBlocked> blocked;
  if (words.contains("block-xcpu")) blocked.emplace(SIGXCPU);
  Subject subject{words};
  // The alarm makes sure that a failed test leaves nothing running.
  return subject.on_init([] { ::alarm(120); }).run();
}

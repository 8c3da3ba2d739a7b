// The client as an Event: its tick, connecting and reconnecting, and quitting.

#include "eventloop/beanstalk/client.hpp"

#include <sys/un.h>

#include "eventloop/beanstalk/connect_event.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop::beanstalk {
namespace {

using namespace std::chrono_literals;

// Calls a function in the next pass.
class Callbacks : public Event {
 public:
  explicit Callbacks(std::function<void()> run) : run_(std::move(run)) {}

 private:
  Next start() override {
    wake();  // Unlike again(), this takes no virtual time.
    return Next::when_woken();
  }
  Next tick() override { return Next::done(); }
  void trigger() override { run_(); }

  std::function<void()> run_;
};

// Carrying on with the wrong queues would be worse than having no connection.
void hang_up_if_refused(const Result<wire::Reply>& reply) {
  if (reply || reply.error().code() != Error::OutOfMemory) return;
  throw std::system_error(Error::ConnectionLost, reply.error().what());
}

}  // namespace

Client::Client(Options options) : options_(std::move(options)) {
  if (options_.port < 1 || options_.port > 65535) {
    throw std::invalid_argument("port must be from 1 to 65535");
  }
  if (options_.unix_socket.size() >= sizeof(sockaddr_un::sun_path)) {
    throw std::invalid_argument("the path of a Unix socket is limited to 107 bytes");
  }
  if ((options_.host + options_.unix_socket).find('\0') != std::string::npos) {
    throw std::invalid_argument("the server's address has a NUL byte in it");
  }
  if (std::min(options_.connect_timeout, options_.reply_timeout) <= 0s) {
    throw std::invalid_argument("a timeout must be more than 0: for none, use forever");
  }
  set_default_priority(options_.priority);
  set_default_delay(options_.delay);
  set_default_time_to_run(options_.time_to_run);
  keep_loop_alive(false);
}

Next Client::tick() {
  if (connection_) receive();
  Next next = poll_for_a_job();
  send();
  if (state_ == State::Closed) return Next::done();
  keep_loop_alive(backlog_ > 0 || state_ != State::Open);
  if (!answers_.empty() && !(callbacks_ && callbacks_->active())) {
    callbacks_ = loop().add<Callbacks>([this] { run_callbacks(); });
    callbacks_->keep_loop_alive(false);
  }
  return connection_ ? std::move(next) | connection_->waits(loop().now()) : next;
}

void Client::receive() {
  try {
    connection_->read(loop().now());
  } catch (const std::system_error& cause) {
    const std::system_error error = detail::in_context(describe(), cause);
    // Calls that came after ones that have failed must not go ahead without them.
    const bool broke_a_sequence = !connection_->is_idle();
    connection_->fail(error);
    connection_.reset();
    held_.connection_lost();
    for (const Turn& turn : std::exchange(waiting_, {})) end_assign(turn, error);
    if (broke_a_sequence) fail_unsent({Error::NotSent, describe()});
  }
}

// In an event of their own. An exception ends the event that it comes from, and if that were the
// client, every other call would go unanswered.
void Client::run_callbacks() {
  wake();  // To send what they ask for, or to see to the rest if one throws.
  for (std::size_t count = answers_.size(); count > 0 && active(); --count) {
    const std::function<void()> callback = std::move(answers_.front());
    answers_.pop_front();
    --backlog_;
    is_telling_of_quit_ = false;
    callback();
  }
}

void Client::send() {
  if (state_ == State::Quitting && backlog_ == 0) close();
  if (!connection_) return connect();
  for (; !unsent_.empty() && connection_->takes_more(); unsent_.pop_front()) {
    Request& request = unsent_.front();
    chosen_.note(request.command);
    if (request.job && held_.is_stale(*request.job)) {
      request.on_reply(std::system_error(Error::StaleJob, "job " + std::to_string(*request.job)));
    } else {
      connection_->send(std::move(request));
    }
  }
  connection_->write(loop().now());
  if (!unsent_.empty() && connection_->takes_more()) wake();
}

// The server answers "quit" by closing its end, and by then it has let go of our jobs.
void Client::close() {
  state_ = connection_ ? State::Closing : State::Closed;
  if (!connection_) return;
  connection_->send({wire::command(wire::quit), [this](const auto&) { state_ = State::Closed; }});
}

void Client::connect() {
  if (unsent_.empty() || connecting_) return;
  connecting_ = loop().add<ConnectEvent>(options_, [this](Result<Fd> socket) {
    connecting_ = nullptr;
    wake();
    if (!socket) return fail_unsent(socket.error());
    connection_.emplace(std::move(socket.value()), options_.reply_timeout);
    for (const wire::Command& command : chosen_.commands_to_restore()) {
      connection_->send({command, hang_up_if_refused});
    }
  });
  connecting_->keep_loop_alive(false);
}

// A select_queue() counts even so. If it were forgotten, later jobs would go to the wrong queue.
void Client::fail_unsent(const std::system_error& error) {
  for (const Request& request : std::exchange(unsent_, {})) {
    chosen_.note(request.command);
    request.on_reply(error);
  }
}

void Client::enqueue(Request request, std::optional<JobId> job) {
  require_open();
  request.job = job;
  unsent_.push_back(std::move(request));
  ++backlog_;
  keep_loop_alive(true);
  wake();
}

// While Quitting, calls are still taken: the callback of a last assign has a job to finish.
void Client::require_open() const {
  if (active() && state_ <= State::Quitting) return;
  throw std::logic_error("this beanstalk::Client is in no loop, or has ended: add a new one");
}

void Client::quit(Done callback) {
  if (!active()) return;
  on_quit_.push_back(std::move(callback));
  state_ = std::max(state_, State::Quitting);
  keep_loop_alive(true);
  wake();
}

void Client::trigger() {
  connection_.reset();
  for (const Done& callback : on_quit_) detail::deliver(callback, {});
}

void Client::cleanup() noexcept {
  if (connecting_) connecting_->cancel();
  if (callbacks_) callbacks_->cancel();
  connection_.reset();
  unsent_.clear();
  answers_.clear();
  assigns_.clear();
  on_quit_.clear();
  backlog_ = 0;
}

std::string Client::describe() const { return "beanstalk " + server_name(options_); }

}  // namespace eventloop::beanstalk

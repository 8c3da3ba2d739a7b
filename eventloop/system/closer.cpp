#include "eventloop/system/closer.hpp"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>

namespace eventloop::detail {
namespace {

using namespace std::chrono_literals;

// A peer in the middle of a long write would meet a reset before it came to read our answer. No
// input at one look does not show that it has finished, so it must be silent for a while.
constexpr Duration silence = 200ms;
constexpr Duration silence_if_it_went_on_sending = 500ms;
constexpr Duration longest_wait_for_silence = 2s;

constexpr int size_of_fin = 1;  // TCP counts it as a byte.

int socket_option(const Fd& socket, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  ::getsockopt(socket.get(), SOL_SOCKET, option, &value, &size);
  return value;
}

// What a Unix socket has taken is with the other side already.
int unacknowledged(const Fd& socket) {
  int bytes = 0;
  ::ioctl(socket.get(), SIOCOUTQ, &bytes);
  return bytes > 0 && socket_option(socket, SO_DOMAIN) == AF_UNIX ? 0 : bytes;
}

}  // namespace

void Closer::note_activity(TimePoint now) { quiet_at_ = now + silence; }

void Closer::note_input(const Chunk& chunk, TimePoint now) {
  if (chunk.size > 0) note_activity(now);
  if (chunk.at_end) input_has_ended_ = true;
}

Result<Next> Closer::tick(Writer& writer, TimePoint now) {
  Fd& socket = writer.fd();
  if (!fin_sent_at_) {
    const bool is_all_sent = writer.unsent() == 0;
    if (input_has_ended_ && is_all_sent && unacknowledged(socket) == 0) return Next::done();
    if (!writer.is_our_own_socket()) return is_all_sent ? Next::done() : writer.when_writable();
    if (!writer.has_written()) quiet_at_ = long_ago;  // There is no answer for it to miss.
  }

  const Result<Chunk> unwanted = read_chunk(socket, Reading::Socket, "stream");
  if (!unwanted) return unwanted.error();
  if (unwanted.value().size > 0) quiet_at_ = now + silence_if_it_went_on_sending;
  const bool at_end = unwanted.value().at_end;
  const Next input = at_end ? Next::when_woken() : Next::when_readable(socket);
  if (writer.unsent() > 0) return input | writer.when_writable();

  if (!fin_sent_at_) {
    writer.send_fin();
    fin_sent_at_ = now;
  }
  if (const int error = socket_option(socket, SO_ERROR); error != 0) {
    return std::system_error(error, std::generic_category(), "close stream");
  }
  const TimePoint stop_listening_at = std::min(quiet_at_, *fin_sent_at_ + longest_wait_for_silence);
  if (!at_end && now < stop_listening_at) return input | Next::at(stop_listening_at);
  if (unconfirmed(writer) == 0) return Next::done();
  // Nothing announces an acknowledgement, so we ask again, less and less often.
  return input | Next::at(now + std::clamp<Duration>(now - *fin_sent_at_, 1ms, 250ms));
}

std::size_t Closer::left_to_send(Writer& writer) {
  int in_the_kernel = 0;
  if (writer.is_socket()) ::ioctl(writer.fd().get(), SIOCOUTQNSD, &in_the_kernel);
  return writer.unsent() + static_cast<std::size_t>(in_the_kernel);
}

std::size_t Closer::unconfirmed(Writer& writer) const {
  const int in_the_kernel = writer.is_socket() ? unacknowledged(writer.fd()) : 0;
  const int not_data = fin_sent_at_ ? size_of_fin : 0;
  return writer.unsent() + static_cast<std::size_t>(std::max(in_the_kernel - not_data, 0));
}

void Closer::reset_at_close(Writer& writer) {
  if (!writer.is_our_own_socket()) return;
  const linger not_at_all{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(writer.fd().get(), SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
}

}  // namespace eventloop::detail

// Why a call failed, as a code that a program can test.
//
//   if (!id && id.error().code() == beanstalk::Error::Draining) try_another_server();
//
// A failure to connect has the system's code instead, such as std::errc::connection_refused.
#pragma once

#include <system_error>

namespace eventloop::beanstalk {

enum class Error {
  // The server's answers. The connection stays open.
  NotFound = 1,
  NotIgnored,
  JobTooBig,
  Draining,
  OutOfMemory,
  InternalError,
  Suspended,
  Unsupported,
  NotRestored,
  NoJob,  // Never seen by a caller: assign() goes on waiting.

  // The connection has been closed, and the call may or may not have been carried out.
  ConnectionLost,
  TimedOut,
  BadReply,

  // The call was not carried out.
  NotSent,
  UnknownHost,
  StaleJob,
  Quitting,
};

std::error_code make_error_code(Error error);

}  // namespace eventloop::beanstalk

template <>
struct std::is_error_code_enum<eventloop::beanstalk::Error> : std::true_type {};

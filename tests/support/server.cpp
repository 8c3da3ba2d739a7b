#include "tests/support/server.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace eventloop;

namespace {

template <class Address>
Fd listen_at(int family, Address& address, int backlog) {
  Fd socket = detail::own(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(socket.get(), generic, size) != 0 || ::listen(socket.get(), backlog) != 0 ||
      ::getsockname(socket.get(), generic, &size) != 0) {
    throw detail::errno_error("listen");
  }
  return socket;
}

}  // namespace

Listener Listener::on_loopback(int family, int backlog) {
  if (family == AF_INET6) {
    sockaddr_in6 address{AF_INET6, 0, 0, in6addr_loopback, 0};
    Fd socket = listen_at(family, address, backlog);
    return {std::move(socket), {.host = "::1", .port = ntohs(address.sin6_port)}};
  }
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  Fd socket = listen_at(family, address, backlog);
  return {std::move(socket), {.host = "127.0.0.1", .port = ntohs(address.sin_port)}};
}

Listener Listener::at_path(const std::string& path) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  std::filesystem::remove(path);
  return {listen_at(AF_UNIX, address, 128), {.unix_socket = path}};
}

Server::Server(On on)
    : listener_(on == On::UnixSocket ? Listener::at_path(dir_.path("socket"))
                                     : Listener::on_loopback(on == On::Ipv6 ? AF_INET6 : AF_INET)) {
  restart();
}

// beanstalkd takes a socket that is already listening, in systemd's manner. So nobody has to guess
// a free port, or wait for it to start.
void Server::restart() {
  if (pid_ != 0) kill();
  if (!listener_.socket.is_open()) listener_ = Listener::at_path(dir_.path("socket"));
  ::fcntl(listener_.socket.get(), F_SETFL, O_NONBLOCK);
  const int on = 1;
  ::setsockopt(listener_.socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  pid_ = ::fork();
  if (pid_ < 0) throw detail::errno_error("fork");
  if (pid_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(listener_.socket.get(), 3);
    ::fcntl(3, F_SETFD, 0);
    ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
    ::setenv("LISTEN_FDS", "1", 1);
    ::setenv("LISTEN_PID", std::to_string(::getpid()).c_str(), 1);
    // Were it to ignore our socket, it would still listen on nothing public.
    ::execlp("beanstalkd", "beanstalkd", "-l", ("unix:" + dir_.path("unused")).c_str(), nullptr);
    ::_exit(127);
  }
  listener_.socket.close();
}

void Server::signal(int number) const {
  if (pid_ > 1) ::kill(pid_, number);
}

void Server::kill() {
  signal(SIGKILL);
  if (pid_ > 1) ::waitpid(std::exchange(pid_, 0), nullptr, 0);
}

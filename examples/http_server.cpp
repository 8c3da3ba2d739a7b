// A web server, for this machine only. GET and HEAD give a file from its folder, and POST gives its
// own body back. Ctrl-C or SIGTERM answers the clients that are busy, and closes the idle ones.
// Usage: http_server [PORT [FOLDER [SECONDS]]]; SECONDS is how long it waits for a client.

#include <fcntl.h>

#include <filesystem>
#include <iostream>

#include <eventloop/coroutines/coroutines.hpp>

#include "http_request.hpp"
#include "port.hpp"
#include "run_server.hpp"

using namespace eventloop;
namespace fs = std::filesystem;

fs::path folder;  // With no symbolic link in it, and a slash at its end.
std::chrono::seconds patience;

// ---- Files.

// A name that leads to this very file, whatever happens to its other names meanwhile.
fs::path name_of(const Fd& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

// A symbolic link can lead anywhere, so we ask the kernel where the path has led. O_PATH finds a
// file without opening it: to open a FIFO would hold the loop until somebody wrote to it.
Fd open_in_folder(const fs::path& path) {
  const fs::path wanted = folder / path.lexically_normal().relative_path();  // "/../a" is "a".
  const Fd found{::open(wanted.c_str(), O_PATH | O_CLOEXEC)};
  Fd file;
  if (found.is_open()) {
    const bool is_inside = fs::read_symlink(name_of(found)).native().starts_with(folder.native());
    if (!is_inside || !fs::is_regular_file(name_of(found))) return {};
    file = Fd{::open(name_of(found).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  }
  require(file.is_open() || errno != EMFILE, "503 Service Unavailable", "too many open files");
  return file;
}

std::string type_of(const fs::path& path) {
  static const std::map<fs::path, std::string> types{
      {".html", "text/html"},    {".css", "text/css"},  {".js", "text/javascript"},
      {".svg", "image/svg+xml"}, {".png", "image/png"}, {".txt", "text/plain"}};
  const auto type = types.find(path.extension());
  return type != types.end() ? type->second : "application/octet-stream";
}

// ---- Answers.

// write() waits while the client is behind, and that is what keeps our memory flat.
Task<> send(Connection& client, std::string bytes) {
  const bool was_in_time = co_await within(patience, client.write(std::move(bytes)));
  if (was_in_time) co_return;
  client.abort();  // Otherwise the connection would go on trying to send what is left.
  throw std::runtime_error("the client has stopped reading");
}

std::string head(const Request& request, const std::string& status, const std::string& type,
                 std::size_t length) {
  return "HTTP/1.1 " + status + "\r\nContent-Type: " + type +
         "\r\nContent-Length: " + std::to_string(length) +
         "\r\nConnection: " + (request.keep_alive ? "keep-alive" : "close") + "\r\n\r\n";
}

Task<> send_text(Connection& client, const Request& request, const std::string& status,
                 const std::string& text) {
  const std::string body = request.method == "HEAD" ? "" : text;
  return send(client, head(request, status, "text/plain", text.size()) + body);
}

Task<> send_file(Connection& client, const Request& request) {
  const fs::path path = request.path.ends_with('/') ? request.path + "index.html" : request.path;
  Fd opened = open_in_folder(path);
  if (!opened.is_open()) {
    co_return co_await send_text(client, request, "404 Not Found", "no such file\n");
  }
  std::size_t left = fs::file_size(name_of(opened));
  co_await send(client, head(request, "200 OK", type_of(path), left));
  if (request.method == "HEAD") co_return;

  Connection file{std::move(opened)};
  while (left > 0) {
    std::string chunk = co_await file.read_some();
    if (chunk.empty()) throw std::runtime_error(path.string() + " shrank while it was being sent");
    if (chunk.size() > left) chunk.resize(left);  // It has grown, but the length has been promised.
    left -= chunk.size();
    co_await send(client, std::move(chunk));
  }
}

Task<> answer(Connection& client, const Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return send_file(client, request);
  if (request.method == "POST") return send_text(client, request, "200 OK", request.body);
  return send_text(client, request, "501 Not Implemented", "there are GET, HEAD and POST\n");
}

// ---- A client.

Task<> serve_requests(Connection& client) {
  // has_more() is false at a wind-down too, so that is all it takes to close an idle client.
  while ((co_await within(patience, client.has_more())).value_or(false)) {
    std::optional<Request> request = co_await within(patience, read_request(client));
    require(request.has_value(), "408 Request Timeout", "the request took too long to come");
    if (request->keep_alive && EventLoop::current().is_winding_down()) {
      request->keep_alive = co_await client.has_more();  // Warn it, if this answer is the last.
    }
    co_await answer(client, *request);
    if (!request->keep_alive) break;
  }
}

Task<> serve(Connection& client) {
  Task<> last_words;
  try {
    co_return co_await serve_requests(client);
  } catch (const Refusal& refusal) {  // C++ allows no co_await in a catch.
    last_words = send_text(client, {}, refusal.status, std::string{refusal.what()} + '\n');
  }
  co_await last_words;
}

int main(int argc, char** argv) try {
  const std::string given = argc > 2 ? argv[2] : ".";
  if (!fs::is_directory(given)) throw std::invalid_argument(given + " is no folder");
  folder = fs::canonical(given) / "";
  patience = std::chrono::seconds{number_in<int>(argc > 3 ? argv[3] : "60").value_or(0)};
  if (patience.count() <= 0) throw std::invalid_argument("SECONDS must be a whole number over 0");

  EventLoop loop;
  const auto server = loop.add<ServerEvent>(Address{.port = port_from(argc, argv)}, serve);
  return run_server(loop, *server, "try: curl -d hello http://127.0.0.1:");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

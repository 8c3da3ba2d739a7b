// For http_server.cpp: reads one HTTP request. Its head is lines, up to an empty one. Its body is
// as many bytes as the head has said, and then the next request begins.
//
//   POST /notes HTTP/1.1
//   Content-Length: 5
//
//   hello
#pragma once

#include <map>
#include <sstream>

#include <eventloop/coroutines/coroutines.hpp>

#include "number.hpp"

struct Request {
  std::string method;
  std::string path;  // Decoded, and without its ?query.
  std::string body;
  bool keep_alive = false;  // The client means to use the connection again.
};

// After a bad request we cannot know where the next one begins, so this ends the connection.
struct Refusal : std::runtime_error {
  Refusal(const char* status, const char* why) : std::runtime_error(why), status(status) {}
  const char* status;
};

inline void require(bool condition, const char* status, const char* why) {
  if (!condition) throw Refusal{status, why};
}

inline constexpr const char* bad_request = "400 Bad Request";

// "/my%20notes?page=2" is "/my notes".
inline std::string path_in(std::string_view target) {
  require(target.starts_with('/'), bad_request, "the path must begin with /");
  target = target.substr(0, target.find('?'));
  std::string path;
  for (std::size_t at = 0; at < target.size(); ++at) {
    if (target[at] != '%') {
      path += target[at];
      continue;
    }
    const auto byte = number_in<unsigned char>(target.substr(at + 1, 2), 16);
    require(byte && at + 2 < target.size(), bad_request, "a % needs two hexadecimal digits");
    path += static_cast<char>(*byte);
    at += 2;
  }
  require(path.find('\0') == std::string::npos, bad_request, "the path has a zero byte");
  return path;
}

// In lower case, for none that we use depends on it. Repeats are joined, with commas between.
using Headers = std::map<std::string, std::string>;

inline void add_header(Headers& headers, std::string line) {
  for (char& letter : line) letter = static_cast<char>(std::tolower(letter & 0xFF));
  const std::size_t colon = line.find_first_of(": \t");
  require(colon != std::string::npos && line[colon] == ':', bad_request, "expected name: value");
  std::string value = line.substr(colon + 1);
  value.erase(value.find_last_not_of(" \t") + 1).erase(0, value.find_first_not_of(" \t"));
  const auto [header, is_new] = headers.emplace(line.substr(0, colon), value);
  if (!is_new) header->second += ',' + value;
}

// `room` is how much longer the head may get.
inline eventloop::Task<std::string> read_head_line(eventloop::Connection& client,
                                                   std::size_t& room) {
  std::optional<std::string> line;
  try {
    line = co_await client.read_line(room);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::value_too_large) throw;
    room = 0;
  }
  require(room > 0, "431 Request Header Fields Too Large", "the head is over 16 KiB");
  require(line.has_value(), bad_request, "the request ends before its empty line");
  room -= std::min(room, line->size() + 1);
  co_return std::move(*line);
}

inline eventloop::Task<std::string> read_body(eventloop::Connection& client, Headers& headers) {
  require(!headers.contains("transfer-encoding"), "411 Length Required", "give a Content-Length");
  if (!headers.contains("content-length")) co_return "";
  const auto length = number_in<std::size_t>(headers["content-length"]);
  require(length.has_value(), bad_request, "the Content-Length is not one whole number");
  require(*length <= std::size_t{1} << 20U, "413 Content Too Large", "the body is over 1 MiB");
  if (headers["expect"] == "100-continue") {  // It waits to hear that the length is all right.
    co_await client.write("HTTP/1.1 100 Continue\r\n\r\n");
  }
  co_return co_await client.read_exactly(*length);
}

inline eventloop::Task<Request> read_request(eventloop::Connection& client) {
  std::size_t room = 16'384;
  std::string line;
  while (line.empty()) {  // Some clients send an empty line after a body.
    line = co_await read_head_line(client, room);
  }

  Request request;
  std::string target;
  std::string version;
  std::istringstream{line} >> request.method >> target >> version;
  require(version == "HTTP/1.0" || version == "HTTP/1.1", bad_request,
          "expected a first line such as GET /path HTTP/1.1");
  request.path = path_in(target);

  Headers headers;
  while (true) {
    line = co_await read_head_line(client, room);
    if (line.empty()) break;
    add_header(headers, line);
  }
  const std::string wish = headers["connection"];
  request.keep_alive = version == "HTTP/1.0" ? wish.find("keep-alive") != std::string::npos
                                             : wish.find("close") == std::string::npos;
  request.body = co_await read_body(client, headers);
  co_return request;
}

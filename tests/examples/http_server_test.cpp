#include <sys/stat.h>

#include "tests/examples/listening.hpp"

namespace {

namespace fs = std::filesystem;

class HttpServer : public testing::Test {
 protected:
  HttpServer() {
    fs::create_directories(dir.path("my site/sub"));
    dir.write("my site/a.txt", "apple");
  }

  Command server(const std::string& seconds = "60") const {
    return example("http_server", {"0", dir.path("my site"), seconds});
  }

  void make_large_file(std::size_t size) const {
    fs::resize_file(dir.write("my site/large", ""), size);
  }

  static std::string get(const std::string& path) { return "GET " + path + " HTTP/1.1\r\n\r\n"; }
  static std::string head_for(const Fd& client) { return text_for(client, "\r\n\r\n"); }

  // The body of the next answer, by its length.
  static std::string body_for(const Fd& client) {
    const std::string head = head_for(client);
    return bytes_for(client, std::stoul(head.substr(head.find("Content-Length: ") + 16)));
  }

  TempDir dir;
};

TEST_F(HttpServer, GivesCurlAFileAndTakesItsBody) {
  Listening web{server()};
  dir.write("my site/sub/index.html", "<p>");
  dir.write("my site/café 100%.txt", "tea");
  const auto curl = [&](const std::string& path, const Log& options = {}) {
    Command command{{"curl", "-q", "-sS", "--noproxy", "*", "-w", " %{http_code} %{content_type}",
                     "http://127.0.0.1:" + std::to_string(web.port) + path}};
    command.argv.insert(command.argv.end(), options.begin(), options.end());
    return run_program(command).out;
  };
  EXPECT_EQ(curl("/caf%C3%A9%20100%25.txt?x=%"), "tea 200 text/plain");
  EXPECT_EQ(curl("/sub/"), "<p> 200 text/html");
  EXPECT_EQ(curl("/", {"-d", "hello"}), "hello 200 text/plain");
  web.end_with();
}

TEST_F(HttpServer, KeepsAConnectionAliveUnlessTheClientWouldNot) {
  Listening web{server()};
  const Fd client = web.join(get("/a.txt") + get("/none") + "PUT / HTTP/1.1\r\n\r\n");
  EXPECT_EQ(body_for(client), "apple");
  EXPECT_EQ(body_for(client), "no such file\n");
  EXPECT_THAT(body_for(client), HasSubstr("GET, HEAD and POST"));
  put(client, "GET /a.txt HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
  EXPECT_EQ(body_for(client), "apple");
  put(client, "GET /a.txt HTTP/1.1\r\nconnection:close\r\n\r\n");
  EXPECT_THAT(rest_for(client), EndsWith("Connection: close\r\n\r\napple"));
  EXPECT_THAT(rest_for(web.join("GET /a.txt HTTP/1.0\n\n")), EndsWith("close\r\n\r\napple"));
  web.end_with();
}

TEST_F(HttpServer, ABodyEndsWhereItsLengthSays) {
  Listening web{server()};
  const std::string body = get("/none") + random_bytes(100'000);
  const std::string length = " / HTTP/1.1\r\nContent-Length: " + std::to_string(body.size());
  const Fd client = web.join("POST" + length + "\r\nExpect: 100-continue\r\n\r\n");
  EXPECT_EQ(head_for(client), "HTTP/1.1 100 Continue\r\n\r\n");
  put(client, body);
  EXPECT_TRUE(body_for(client) == body);
  put(client, "GET" + length + "\r\n\r\n" + body + get("/a.txt"));
  EXPECT_EQ(body_for(client), "no such file\n");
  EXPECT_EQ(body_for(client), "apple");
  web.end_with();
}

TEST_F(HttpServer, HeadGivesTheHeadThatGetWouldAndNoBody) {
  Listening web{server()};
  for (const std::string path : {"/a.txt", "/none"}) {
    EXPECT_EQ(web.ask("HEAD " + path + " HTTP/1.1\r\n\r\n"), head_for(web.join(get(path))));
  }
  web.end_with();
}

TEST_F(HttpServer, ServesNothingOutsideItsFolderAndNothingButFiles) {
  Listening web{server()};
  const std::string secret = dir.write("my site2", "secret");  // Its name begins as the folder's.
  fs::create_symlink(secret, dir.path("my site/link"));
  fs::create_symlink(secret, dir.path("my site/sub/index.html"));
  fs::create_symlink("..", dir.path("my site/up"));
  fs::create_symlink("circle", dir.path("my site/circle"));
  fs::create_symlink("../a.txt", dir.path("my site/sub/inside"));
  ASSERT_EQ(::mkfifo(dir.path("my site/fifo").c_str(), 0600), 0);
  for (const std::string& path :
       Log{"/../my%20site2", "/sub/../../my%20site2", "/%2e%2E%2fmy%20site2",
           '/' + dir.path("my%20site2"), "/link", "/sub/", "/up/my%20site2", "/circle", "/fifo",
           "/sub", "/", "/a.txt/", '/' + std::string(5000, 'x')}) {
    EXPECT_THAT(web.ask(get(path)), StartsWith("HTTP/1.1 404")) << path;
  }
  EXPECT_THAT(web.ask(get("/sub/inside")), EndsWith("apple"));
  web.end_with();
}

// These clients send no more, so a length must be refused without its bytes.
TEST_F(HttpServer, BadInputEndsThatConnectionAloneAndNamesTheCause) {
  Listening web{server()};
  const Fd bystander = web.join();
  const std::string post = "POST / HTTP/1.1\r\n";
  const std::map<std::string, std::string> causes{
      {"hello\r\n", "400.*first line"},
      {get("a.txt"), "400.*begin with /"},
      {get("/a%2"), "400.*two hexadecimal digits"},
      {get("/a.txt%00.png"), "400.*zero byte"},
      {post + "Content-Length : 1\r\n\r\n", "400.*name: value"},
      {post + "Content-Length: -1\r\n\r\n", "400.*Content-Length is not"},
      {post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "400.*Content-Length is not"},
      {post + "Transfer-Encoding: chunked\r\n\r\n", "411.*give a Content-Length"},
      {post + "Content-Length: 1048577\r\n\r\n", "413.*over 1 MiB"},
      {std::string(17'000, 'x'), "431.*over 16 KiB"},
      {post + repeated("Cookie: " + std::string(1000, 'x') + "\r\n", 17), "431.*over 16 KiB"}};
  for (const auto& [bytes, cause] : causes) {
    EXPECT_THAT(rest_for(web.join(bytes)), MatchesRegex("HTTP/1.1 " + cause + ".*"));
  }
  put(bystander, get("/a.txt"));
  EXPECT_EQ(body_for(bystander), "apple");
  web.end_with();
}

TEST_F(HttpServer, GivesUpOnAClientThatIsIdleOrSlowToAskOrDoesNotRead) {
  make_large_file(100 << 20);
  Listening web{server("1")};
  const Fd idle = web.join();
  const Fd slow = web.join("GET /a.txt HTTP/1.1\r\n");
  const Fd deaf = web.join(get("/large"));
  EXPECT_EQ(rest_for(idle), "");
  EXPECT_THAT(rest_for(slow), StartsWith("HTTP/1.1 408"));
  web.await("the client has stopped reading");
  errno = 0;
  bytes_for(deaf, 100 << 20);
  EXPECT_EQ(errno, ECONNRESET);
  web.end_with();
}

TEST_F(HttpServer, LargeFilesForClientsThatAreBehindHoldMemoryFlat) {
  make_large_file(60 << 20);
  dir.write("my site/medium", std::string(1 << 20, 'x'));
  Listening web{measured("http_server", {"0", dir.path("my site")})};
  const int at_first = web.memory("VmHWM");
  const Fd slow = web.join(get("/large"));
  const Fd greedy = web.join(repeated(get("/medium"), 60));
  // Each of these takes several passes, in which the server could run ahead of those two.
  const Fd other = web.join(repeated(get("/a.txt"), 500));
  for (int i = 0; i < 500; ++i) ASSERT_EQ(body_for(other), "apple");
  EXPECT_EQ(body_for(slow).size(), 60U << 20U);
  for (int i = 0; i < 60; ++i) ASSERT_EQ(body_for(greedy).size(), 1U << 20U);
  EXPECT_LT(web.memory("VmHWM"), at_first + 20);
}

TEST_F(HttpServer, AFileThatShrinksEndsTheConnectionShortOfItsLength) {
  make_large_file(100 << 20);
  Listening web{server()};
  const Fd client = web.join(get("/large") + get("/a.txt"));
  head_for(client);
  make_large_file(0);
  EXPECT_EQ(rest_for(client).find_first_not_of('\0'), std::string::npos);
  web.await("/large shrank");
  web.end_with();
}

TEST_F(HttpServer, TermAnswersTheBusyAndClosesTheIdle) {
  Listening web{traced(server())};
  const Fd idle = web.join(get("/a.txt"));
  const Fd busy = web.join("POST / HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n");
  body_for(idle);
  head_for(busy);
  web.child->send_signal(SIGTERM);
  EXPECT_EQ(rest_for(idle), "");
  put(busy, "hi");
  EXPECT_THAT(rest_for(busy), EndsWith("Connection: close\r\n\r\nhi"));
  web.await_success();
  EXPECT_THAT(web.output, Not(HasSubstr("cut off")));
}

TEST_F(HttpServer, TermFinishesADownloadUnlessASecondSignalCutsItOff) {
  make_large_file(10 << 20);
  Listening web{plain("http_server", {"0", dir.path("my site")})};
  const Fd idle = web.join();
  const Fd reads = web.join(get("/large"));
  const Fd deaf = web.join(get("/large"));
  head_for(reads);
  head_for(deaf);
  web.child->send_signal(SIGTERM);
  rest_for(idle);
  EXPECT_EQ(rest_for(reads).size(), 10U << 20U);
  web.child->send_signal(SIGINT);
  web.loop.run();
  EXPECT_EQ(web.status.code, 1);
  EXPECT_THAT(web.output, HasSubstr("unfinished: "));
}

}  // namespace

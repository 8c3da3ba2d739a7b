// The timeline tool, and its page in a real browser.

#include "tests/examples/example.hpp"

namespace {

struct Timeline : testing::Test {
  void draw(const std::string& name, Log arguments = {}) const {
    arguments.insert(arguments.begin(), {dir.path("run"), built("examples/" + name)});
    const ProcessOutput tool = run_program(example("timeline/timeline", arguments));
    ASSERT_TRUE(tool.status.ok()) << tool.err;
  }

  // Opens the page, presses these keys, and gives what each part of it then says.
  Log after_pressing(const std::string& keys) const {
    const std::string page =
        dir.write("pressed.html", content_of(dir.path("run.html")) + "<script>for (const key of '" +
                                      keys + R"('.split(' '))
        document.dispatchEvent(new KeyboardEvent('keydown', {key}));
      document.body.textContent = ['sentence', 'waiting', 'ready', 'running', 'printed']
        .map(id => `\n=${id}: ${$(id).textContent}`).join('') + `\n=images: ${document.images.length}\n`;
      </script>)");
    Command browser{{"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                     "--disable-background-networking", "--disable-component-update",
                     "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                     "--user-data-dir=" + dir.path("profile"), "--dump-dom", "file://" + page}};
    browser.env = {{"HOME", dir.path()}, {"TMPDIR", dir.path()}};
    if (::geteuid() == 0) browser.argv.emplace_back("--no-sandbox");  // It refuses root otherwise.
    Log parts = lines_of(run_program(browser).out);
    std::erase_if(parts, [](const std::string& line) { return !line.starts_with('='); });
    return parts;
  }

  TempDir dir;
};

TEST_F(Timeline, TheArrowKeysStepForwardAndBack) {
  draw("hello");
  EXPECT_THAT(
      after_pressing("ArrowLeft ArrowRight ArrowRight ArrowRight ArrowRight ArrowLeft"),
      ElementsAre(HasSubstr("is woken by its deadline"), "=waiting: ", "=ready: #1 timer 100 ms",
                  "=running: ", "=printed: timer set", "=images: 0"));
}

TEST_F(Timeline, NamesStayText) {
  draw("two_files", {"<img src=x>'\"&", "</script>"});
  EXPECT_THAT(after_pressing("ArrowRight"),
              AllOf(Contains("=ready: #1 read &lt;img src=x&gt;'\"&amp;#2 read &lt;/script&gt;"),
                    Contains("=images: 0")));
  EXPECT_THAT(content_of(dir.path("run.svg")), Not(HasSubstr("<img")));
}

TEST_F(Timeline, ThePicturesInTheDocsHaveTheLanesOfARealRun) {
  const auto lanes_in = [](const std::string& path) {
    Log lines = lines_of(content_of(path));
    std::erase_if(lines,
                  [](const std::string& line) { return !line.starts_with("<text class='name"); });
    return lines;
  };
  for (const std::string name : {"tour", "blocked_loop", "nested_loops"}) {
    draw(name);
    EXPECT_EQ(lanes_in(dir.path("run.svg")), lanes_in("examples/timeline/" + name + ".svg"));
  }
  EXPECT_THAT(content_of(dir.path("run.svg")),
              AllOf(HasSubstr("loop 2 (nested)"), HasSubstr(">blocked "), HasSubstr(">asleep ")));
}

}  // namespace

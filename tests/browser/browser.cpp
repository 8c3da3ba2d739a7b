#include "tests/browser/browser.hpp"

#include <iomanip>
#include <sstream>

namespace {

std::string as_json(const std::string& text) {
  std::ostringstream quoted;
  quoted << std::quoted(text);
  std::string json;
  for (const char letter : quoted.str()) json += letter == '\n' ? "\\n" : std::string{letter};
  return json;
}

// For a text with nothing escaped in it.
std::string field(const std::string& json, const std::string& name) {
  const std::size_t key = json.find('"' + name + "\":\"");
  if (key == std::string::npos) throw std::runtime_error("no " + name + " in " + json);
  const std::size_t begin = key + name.size() + 4;
  return json.substr(begin, json.find('"', begin) - begin);
}

std::string without_percents(const std::string& encoded) {
  std::string text;
  for (std::size_t i = 0; i < encoded.size(); i += encoded[i] == '%' ? 3U : 1U) {
    const bool is_code = encoded[i] == '%';
    text +=
        is_code ? static_cast<char>(std::stoi(encoded.substr(i + 1, 2), nullptr, 16)) : encoded[i];
  }
  return text;
}

}  // namespace

Browser::Browser() {
  // It listens on descriptor 3, and answers on 4.
  Command command{{"sh", "-c", R"(exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1)", "sh",
                   "chromium", "--headless", "--remote-debugging-pipe", "--disable-gpu",
                   "--disable-quic", "--no-first-run", "--disable-background-networking",
                   "--disable-component-update", "--disable-sync",
                   "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--user-data-dir=" + home_.path("profile"), "about:blank"}};
  if (::geteuid() == 0) command.argv.emplace_back("--no-sandbox");  // It refuses root otherwise.
  command.env = {{"HOME", home_.path()}, {"TMPDIR", home_.path()}};
  command.keep_input_open = true;
  chromium_ = loop_.add<ProcessEvent>(command);
  chromium_->on_bytes([this](Stream, std::string_view bytes) { heard_ += bytes; });

  const std::string tab = field(call("Target.createTarget", R"("url":"about:blank")"), "targetId");
  session_ = field(call("Target.attachToTarget", R"("flatten":true,"targetId":)" + as_json(tab)),
                   "sessionId");
  call("Page.enable", "");
  call("Page.addScriptToEvaluateOnNewDocument",
       R"("source":)" + as_json(content_of("tests/browser/look.js")));
}

Browser::~Browser() {
  chromium_->stop();
  loop_.run();
}

void Browser::open(const std::string& url, int width, int height, const std::string& scheme) {
  call("Emulation.setDeviceMetricsOverride", R"("deviceScaleFactor":1,"mobile":false,"width":)" +
                                                 std::to_string(width) + R"(,"height":)" +
                                                 std::to_string(height));
  call("Emulation.setEmulatedMedia",
       R"("features":[{"name":"prefers-color-scheme","value":)" + as_json(scheme) + "}]");
  // By way of another page, because a change to the part after # alone loads nothing.
  for (const std::string& next : Log{"about:blank", url}) {
    heard_.clear();
    call("Page.navigate", R"("url":)" + as_json(next));
    run_until(loop_, [&] { return heard_.find("Page.loadEventFired") != std::string::npos; });
  }
}

std::string Browser::ask(const std::string& expression) {
  const std::string script = "(async () => encodeURIComponent(await (" + expression + ")))()";
  const std::string reply =
      call("Runtime.evaluate", R"("awaitPromise":true,"expression":)" + as_json(script));
  if (reply.find("exceptionDetails") != std::string::npos) throw std::runtime_error(reply);
  return without_percents(field(reply, "value"));
}

void Browser::press(const std::string& key) {
  for (const char* type : {"rawKeyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", R"("type":)" + as_json(type) + R"(,"key":)" + as_json(key));
  }
}

void Browser::click(const std::string& element) {
  const std::string place = ask("middleOf(" + element + ")");
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    call("Input.dispatchMouseEvent",
         R"("button":"left","clickCount":1,"type":)" + as_json(type) + ',' + place);
  }
}

std::string Browser::call(const std::string& method, const std::string& parameters) {
  const std::string opening = R"({"id":)" + std::to_string(++calls_) + ',';
  const std::string session = session_.empty() ? "" : R"("sessionId":)" + as_json(session_) + ',';
  chromium_->write(opening + session + R"("method":)" + as_json(method) + R"(,"params":{)" +
                   parameters + "}}" + '\0');
  std::size_t begin = 0;
  while (heard_.find('\0', begin = heard_.find(opening)) == std::string::npos) {
    if (!loop_.step()) throw std::runtime_error("Chromium has ended");
  }
  std::string reply = heard_.substr(begin, heard_.find('\0', begin) - begin);
  if (reply.starts_with(opening + R"("error")")) throw std::runtime_error(reply);
  return reply;
}

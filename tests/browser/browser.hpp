// Headless Chromium, driven through its DevTools protocol: JSON messages that end in a zero byte.
// Keys and clicks are real ones, which go to whatever a person's would.
#pragma once

#include "tests/support/test.hpp"

class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // With the functions of look.js.
  void open(const std::string& url, int width, int height, const std::string& scheme = "light");
  std::string ask(const std::string& expression);  // Its value as text. It may be a promise.
  void press(const std::string& key);
  void click(const std::string& element);  // An expression. The click is in its middle.

 private:
  std::string call(const std::string& method, const std::string& parameters);

  TempDir home_;
  EventLoop loop_;
  std::shared_ptr<ProcessEvent> chromium_;
  std::string heard_;
  std::string session_;
  int calls_ = 0;
};

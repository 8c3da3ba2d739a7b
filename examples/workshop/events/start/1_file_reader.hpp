// Stage 1: reads a whole file or pipe, without holding up the loop.
#pragma once

#include "examples/workshop/events/given.hpp"

class FileReader : public Event {
 public:
  using OnDone = std::function<void(int error, std::string text)>;

  FileReader(std::string path, OnDone on_done)
      : path_(std::move(path)), on_done_(std::move(on_done)) {}

 private:
  Next tick() override { return Next::done(); }

  std::string path_;
  OnDone on_done_;
};

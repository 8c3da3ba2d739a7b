// A solution to ../14_key_value.cpp.

#include <map>
#include <sstream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

class Store {
 public:
  std::string answer(std::string_view line) {
    std::istringstream words{std::string{line}};
    std::string verb;
    std::string key;
    words >> verb >> key;
    if (verb == "COUNT" && key.empty()) return std::to_string(entries_.size());
    if (verb == "GET" && !key.empty() && words.eof()) return get(key);

    int seconds = 0;
    std::string value;
    words >> seconds;
    if (verb != "SET" || seconds <= 0 || words.get() != ' ') return "ERROR";
    std::getline(words, value);
    set(key, value, std::chrono::seconds{seconds});
    return "OK";
  }

 private:
  struct Entry {
    std::string value;
    std::shared_ptr<TimerEvent> expiry;
  };

  std::string get(const std::string& key) const {
    return entries_.contains(key) ? "VALUE " + entries_.at(key).value : "NONE";
  }

  void set(const std::string& key, const std::string& value, Duration lifetime) {
    Entry& entry = entries_[key];
    if (entry.expiry) entry.expiry->cancel();  // Or it would take the new value with it.
    entry.value = value;
    entry.expiry = add<TimerEvent>(lifetime, [this, key] { entries_.erase(key); });
  }

  std::map<std::string, Entry> entries_;
};

Store store;  // It must outlive every stream and timer that uses it.

std::shared_ptr<ListenEvent> serve(EventLoop& loop, const Address& address) {
  return loop.add<ListenEvent>(address, [](Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    stream->on_line([stream](std::string_view line) { stream->write(store.answer(line) + '\n'); });
  });
}

#include "../checks/14_key_value.hpp"

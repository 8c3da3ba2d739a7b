// Chapter 13, with a bug on purpose: it prints a nonsense score, or the right one, or crashes.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

struct Player {
  void show_score_soon(EventLoop& loop) {
    loop.add<TimerEvent>(20ms, [this] { std::cout << score << " points\n"; });
  }
  int score = 100;
};

int main() {
  EventLoop loop;
  auto player = std::make_unique<Player>();
  player->show_score_soon(loop);
  player = nullptr;
  std::cout << "the player has left" << std::endl;
  loop.run();
}

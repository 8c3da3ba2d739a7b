#include "picture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace timeline {
namespace {

constexpr int middle = 19;  // Of a lane, with room for a caption above.
constexpr int step_width = 12;
constexpr int letter_width = 7;

std::string bar(const std::string& look, int from, int to, int height, int y = middle) {
  return join("<rect class='", look, "' x='", from, "' y='", y - height / 2, "' width='", to - from,
              "' height='", height, "'/>\n");
}

std::string label(const std::string& look, int x, int y, const std::string& text) {
  return join("<text class='", look, "' x='", x, "' y='", y, "'>", markup(text), "</text>\n");
}

// The long form if there is room for it, or else the short one, or else nothing.
std::string caption(const std::string& look, int from, int to, int y, const std::string& opening,
                    const std::string& text) {
  const auto letters = static_cast<std::size_t>(std::max(to - from - 9, 0) / letter_width);
  if (letters < std::min<std::size_t>(text.size(), 9)) return "";
  if (opening.size() + text.size() <= letters) return label(look, from + 7, y, opening + text);
  return label(look, from + 7, y, readable(text, text.size() > letters ? letters - 1 : letters));
}

constexpr const char* circle = "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0";

// The name and the outline of each Kind.
const std::map<Kind, std::pair<std::string, std::string>> marks{
    {Kind::Added, {"added", circle}},
    {Kind::Woken, {"woken", "m-4-6 9 6-9 6z"}},
    {Kind::Tick, {"tick", circle}},
    {Kind::Trigger, {"trigger", "m0-7.5 6 7.5-6 7.5-6-7.5z"}},
    {Kind::Stopped, {"stopped", "m0-2 4-4 2 2-4 4 4 4-2 2-4-4-4 4-2-2 4-4-4-4 2-2z"}},
    {Kind::Cleanup, {"cleanup", "m-1.5-7h3v14h-3z"}},
    {Kind::Printed, {"print", "m-4.5-5h9v2h-9zm0 4h9v2h-9zm0 4h6v2h-6z"}},
    {Kind::Trick, {"trick", "m3-8-8 9h4l-2 7 8-9h-4z"}},
    {Kind::Stall, {"stall", "m-1.5-6h3v12h-3z"}},
    {Kind::Other, {"other", "m-1-4h2v8h-2z"}}};

std::string mark(Kind kind, int x, int y, const std::string& tip) {
  const auto& [look, outline] = marks.at(kind);
  return join("<path class='mark ", look, "' d='M", x, ' ', y, outline, "'><title>", markup(tip),
              "</title></path>\n");
}

std::string moved(int x, int y, const std::string& drawing) {
  return join("<g transform='translate(", x, ' ', y, ")'>\n", drawing, "</g>\n");
}

}  // namespace

Picture::Picture(const Run& run) : run_(run), order_(run.lanes.size()) {
  int x = 6;
  for (std::size_t i = 0; i < run.steps.size(); ++i) {
    const Step& step = run.steps[i];
    const Step& before = run.steps[i > 0 ? i - 1 : 0];
    const double ms = std::chrono::duration<double, std::milli>(step.time - before.time).count();
    const bool jumped = before.virtual_time && step.virtual_time > before.virtual_time;
    // The logarithm keeps a short sleep visible beside a long one.
    const int gap = jumped ? 90 : static_cast<int>(22 * std::log(std::max(ms, 1.0)));
    x_.push_back(x += std::max(step_width, gap));
  }
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return std::pair{run.lanes[a].loop, run.lanes[a].number} <
           std::pair{run.lanes[b].loop, run.lanes[b].number};
  });
}

std::string Picture::svg(const std::string& style) const {
  constexpr int left = 180;  // Room for the names.
  std::string body = moved(left, 8, axis());
  int y = 8 + axis_height;
  for (const std::size_t index : order_) {
    const Lane& it = run_.lanes[index];
    body += label(it.is_event() ? "name" : "name heading", it.is_event() ? 24 : 14, y + middle + 4,
                  readable(it.name, 21));
    body += moved(left, y, lane(index));
    y += lane_height;
  }
  int x = 14;
  for (const auto& [sample, meaning] : legend()) {
    body += moved(x, y + 16, sample + label("", 20, 12, meaning));
    x += 30 + letter_width * static_cast<int>(meaning.size());
  }
  body += label("", 14, y + 52, "Time is not to scale. The end: " + run_.ending + '.');

  const int right = std::max(left + width(), x);
  const int bottom = y + 66;
  return join("<svg xmlns='http://www.w3.org/2000/svg' width='", right, "' height='", bottom,
              "' viewBox='0 0 ", right, ' ', bottom, "' role='img'>\n<style>\n", style,
              "</style>\n<rect class='paper' x='.5' y='.5' width='", right - 1, "' height='",
              bottom - 1, "' rx='10'/>\n", body, "</svg>\n");
}

// A time at the start, after each long gap, and often enough that a phone always shows one.
std::string Picture::axis() const {
  std::string drawing;
  int last_x = 0;
  for (std::size_t i = 0; i < x_.size(); ++i) {
    const bool ends_a_gap = i > 0 && x_[i] - x_[i - 1] > 3 * step_width;
    if (i > 0 && x_[i] - last_x < (ends_a_gap ? 72 : 168)) continue;
    last_x = x_[i];
    drawing += bar("notch", x_[i], x_[i] + 1, 14, 13);
    drawing += label("time", x_[i] + 4, 15, in_words(run_.steps[i].clock()));
  }
  return drawing;
}

std::string Picture::lane(std::size_t lane, const std::string& overlay) const {
  Layers layers;
  draw_activity(layers, run_.lanes[lane]);
  std::string own_marks;
  for (std::size_t from = 0, to = 1; from < x_.size(); from = to++) {
    if (run_.steps[from].lane != lane) continue;
    while (to + 1 < x_.size() && run_.steps[to].lane != lane) ++to;
    if (to < x_.size()) draw_state(layers, from, to);
    own_marks += mark(run_.steps[from].kind, x_[from], middle, run_.steps[from].sentence);
  }
  return layers.shapes + own_marks + overlay + layers.captions;
}

void Picture::draw_activity(Layers& layers, const Lane& loop) const {
  // In Activity's order.
  constexpr std::array names{"idle", "awake", "asleep", "jumps", "blocked", "frozen"};
  for (auto span = loop.activity.begin(); span != loop.activity.end();) {
    const std::size_t from = span->first;
    const Activity activity = span->second;
    // Each stall gets a bar of its own, which ends at the step that explains it.
    span = std::find_if(std::next(span), loop.activity.end(), [&](const auto& next) {
      return next.second != activity ||
             (activity == Activity::Blocked && run_.steps[next.first].kind == Kind::Stall);
    });
    const std::size_t to = span != loop.activity.end() ? span->first : x_.size() - 1;
    if (activity == Activity::Idle) continue;

    const std::string name = names.at(static_cast<std::size_t>(activity));
    layers.shapes += bar(name, x_[from], x_[to], 18);
    if (activity == Activity::Awake) continue;
    const Duration length = activity == Activity::Jumping
                                ? run_.steps[to].clock() - run_.steps[from].clock()
                                : run_.steps[to].time - run_.steps[from].time;
    layers.captions +=
        caption("on-" + name, x_[from], x_[to], middle + 4, name + ' ', in_words(length));
  }
}

// An event's state, from one of its steps to the next.
void Picture::draw_state(Layers& layers, std::size_t from, std::size_t to) const {
  const Step& step = run_.steps[from];
  if (step.state == State::Ready) layers.shapes += bar("ready", x_[from], x_[to], 6);
  if (step.state == State::Running) layers.shapes += bar("running", x_[from], x_[to], 6);
  if (step.kind == Kind::Stopped) layers.captions += label("cause", x_[from] + 9, 11, step.caption);
  if (step.state != State::Waiting) return;

  int end = x_[to];
  const Duration late =
      step.due && !step.virtual_time ? run_.steps[to].time - *step.due : Duration{};
  if (late >= noticeably_late) {
    std::size_t overdue = to;  // The first step at which it is.
    while (overdue > from + 1 && run_.steps[overdue - 1].time > *step.due) --overdue;
    end = std::midpoint(x_[overdue - 1], x_[overdue]);
    layers.shapes += bar("late", end, x_[to], 2);
    layers.captions += label("on-late", x_[to] - 6, middle - 7, in_words(late) + " late");
  }
  const int free_to = late >= noticeably_late ? std::min(end, x_[to] - 84) : end;
  const bool awaits = !step.caption.empty();
  const std::string look = awaits ? "paused" : "waiting";
  layers.shapes += bar(look, x_[from], end, awaits ? 4 : 2);
  layers.captions +=
      caption("on-" + look, x_[from], free_to, middle - 7, awaits ? "co_await " : "waits for ",
              awaits ? step.caption : step.wait_from(step.clock()));
}

std::vector<std::pair<std::string, std::string>> Picture::legend() {
  std::vector<std::pair<std::string, std::string>> keys;
  for (const auto& [name, height] :
       {std::pair{"waiting", 2}, {"ready", 6}, {"running", 6}, {"blocked", 12}}) {
    keys.emplace_back(bar(name, 0, 16, height, 8), name);
  }
  for (const auto& [kind, shape] : marks) {
    if (kind <= Kind::Printed) keys.emplace_back(mark(kind, 8, 8, shape.first), shape.first);
  }
  return keys;
}

}  // namespace timeline

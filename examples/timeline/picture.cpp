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

std::string mark(Kind kind, int x, int y, const std::string& tip) {
  constexpr const char* circle = "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0";
  static const std::map<Kind, std::pair<const char*, const char*>> shapes{
      {Kind::Added, {"added", circle}},
      {Kind::Woken, {"woken", "m-4-6 9 6-9 6z"}},
      {Kind::Tick, {"tick", circle}},
      {Kind::Trigger, {"trigger", "m0-7.5 6 7.5-6 7.5-6-7.5z"}},
      {Kind::Stopped, {"stopped", "m0-2 4-4 2 2-4 4 4 4-2 2-4-4-4 4-2-2 4-4-4-4 2-2z"}},
      {Kind::Cleanup, {"cleanup", "m-1.5-7h3v14h-3z"}},
      {Kind::Printed, {"printed", "m-4.5-5h9v2h-9zm0 4h9v2h-9zm0 4h6v2h-6z"}},
      {Kind::Other, {"other", "m-1-4h2v8h-2z"}}};
  const auto [look, outline] = shapes.at(kind);
  return join("<path class='mark ", look, "' d='M", x, ' ', y, outline, "'><title>", markup(tip),
              "</title></path>\n");
}

Duration clock_of(const Step& step) { return step.virtual_time.value_or(step.time); }

std::string moved(int x, int y, const std::string& drawing) {
  return join("<g transform='translate(", x, ' ', y, ")'>\n", drawing, "</g>\n");
}

}  // namespace

Picture::Picture(const Run& run)
    : run_(run), order_(run.lanes.size()), steps_by_lane_(run.lanes.size()) {
  int x = 6;
  for (std::size_t i = 0; i < run.steps.size(); ++i) {
    const Step& step = run.steps[i];
    const Step& before = run.steps[i > 0 ? i - 1 : 0];
    const double ms = std::chrono::duration<double, std::milli>(step.time - before.time).count();
    const bool jumped = before.virtual_time && step.virtual_time > before.virtual_time;
    // The logarithm keeps a short sleep visible beside a long one.
    const int gap = jumped ? 90 : static_cast<int>(22 * std::log(std::max(ms, 1.0)));
    x_.push_back(x += std::max(step_width, gap));
    steps_by_lane_[step.lane].push_back(i);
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
    const std::string name = it.remark.empty() ? it.name : it.name + " (" + it.remark + ')';
    body += label(it.is_event() ? "name" : "name heading", it.is_event() ? 24 : 14, y + middle + 4,
                  readable(name, 21));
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
    drawing += label("time", x_[i] + 4, 15, in_words(clock_of(run_.steps[i])));
  }
  return drawing;
}

std::string Picture::lane(std::size_t lane) const {
  Layers layers;
  draw_activity(layers, run_.lanes[lane]);
  const std::vector<std::size_t>& own = steps_by_lane_[lane];
  for (std::size_t n = 0; n < own.size(); ++n) {
    draw_state(layers, own[n], n + 1 < own.size() ? own[n + 1] : x_.size() - 1);
  }
  for (const std::size_t i : own) {
    layers.shapes += mark(run_.steps[i].kind, x_[i], middle, run_.steps[i].sentence);
  }
  return layers.shapes + bar("veil", 0, width(), lane_height, lane_height / 2) + layers.captions;
}

void Picture::draw_activity(Layers& layers, const Lane& loop) const {
  static const std::map<Activity, std::string> names{{Activity::Awake, "awake"},
                                                     {Activity::Asleep, "asleep"},
                                                     {Activity::Jumping, "jumps"},
                                                     {Activity::Blocked, "blocked"},
                                                     {Activity::Frozen, "frozen"}};
  for (auto span = loop.activity.begin(); span != loop.activity.end();) {
    const std::size_t from = span->first;
    const Activity activity = span->second;
    while (span != loop.activity.end() && span->second == activity) ++span;
    const std::size_t to = span != loop.activity.end() ? span->first : x_.size() - 1;
    if (activity == Activity::Idle) continue;

    const std::string& name = names.at(activity);
    layers.shapes += bar(name, x_[from], x_[to], 18);
    if (activity == Activity::Awake) continue;
    const Duration length = activity == Activity::Jumping
                                ? clock_of(run_.steps[to]) - clock_of(run_.steps[from])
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
  if (step.state != State::Waiting) return;

  int end = x_[to];
  const bool is_virtual = run_.lanes[run_.lanes[step.lane].loop].is_virtual;
  const Duration late = step.due && !is_virtual ? run_.steps[to].time - *step.due : Duration{};
  if (late >= noticeably_late) {
    end = std::clamp(x_at(*step.due), x_[from], x_[to]);
    layers.shapes += bar("late", end, x_[to], 2);
    layers.captions += label("on-late", x_[to] - 6, middle - 7, in_words(late) + " late");
  }
  layers.shapes += bar("waiting", x_[from], end, 2);
  const std::string delay = step.due ? in_words(std::max(*step.due - clock_of(step), {})) : "";
  const std::string between = step.due && !step.waits_for.empty() ? " or " : "";
  const int free_to = late >= noticeably_late ? std::min(end, x_[to] - 84) : end;
  layers.captions +=
      caption("", x_[from], free_to, middle - 7, "waits for ", step.waits_for + between + delay);
}

int Picture::x_at(Duration time) const {
  const auto next = std::partition_point(run_.steps.begin() + 1, run_.steps.end() - 1,
                                         [&](const Step& step) { return step.time <= time; });
  const auto i = static_cast<std::size_t>(next - run_.steps.begin());
  const Duration before = run_.steps[i - 1].time;
  const Duration gap = std::max(next->time - before, Duration{1});
  return x_[i - 1] +
         static_cast<int>((x_[i] - x_[i - 1]) * (std::max(time, before) - before) / gap);
}

std::vector<Picture::Key> Picture::legend() {
  const auto state = [](const std::string& name, int height) {
    return Key{bar(name, 0, 16, height, 8), name};
  };
  const auto step = [](Kind kind, const std::string& name) {
    return Key{mark(kind, 8, 8, name), name};
  };
  return {state("waiting", 2),
          state("ready", 6),
          state("running", 6),
          state("blocked", 12),
          step(Kind::Added, "added"),
          step(Kind::Woken, "woken"),
          step(Kind::Tick, "tick"),
          step(Kind::Trigger, "trigger"),
          step(Kind::Cleanup, "cleanup"),
          step(Kind::Stopped, "stopped"),
          step(Kind::Printed, "print")};
}

}  // namespace timeline

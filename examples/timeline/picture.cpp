#include "picture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <sstream>
#include <utility>

namespace timeline {
namespace {

constexpr int left = 190;  // Room for the names.
constexpr int step_width = 11;
constexpr int lane_height = 40;

// The picture brings its own background, so it reads the same on a light page and on a dark one.
constexpr const char* style = R"(<style>
svg { --paper:#fbfaf7; --rule:#e4e0d6; --ink:#26282e; --soft:#666a75; --asleep:#e7ecf5; --wait:#9aa5ba;
      --awake:#2f5fd0; --ready:#e39b12; --good:#148a5c; --bad:#cf3838; }
@media (prefers-color-scheme: dark) {
  svg { --paper:#191c23; --rule:#2f3440; --ink:#e8eaf0; --soft:#a0a7b8; --asleep:#283044; --wait:#66728c;
        --awake:#78a2ff; --ready:#f2b544; --good:#47cf9a; --bad:#ff7373; } }
text { font: 11px system-ui, sans-serif; fill: var(--soft, #666a75) }
.name { font-size: 13px; fill: var(--ink, #26282e) } .loop { font-weight: 700 }
.paper { fill: var(--paper, #fbfaf7); stroke: var(--rule, #e4e0d6) } .rule { fill: var(--rule, #e4e0d6) }
.asleep { fill: var(--asleep, #e7ecf5) } .waiting { fill: var(--wait, #9aa5ba) }
.awake, .running, .tick { fill: var(--awake, #2f5fd0) } .ready { fill: var(--ready, #e39b12) }
.trigger { fill: var(--good, #148a5c) } .blocked, .ended { fill: var(--bad, #cf3838) }
.cleanup { fill: var(--ink, #26282e) } .on-blocked { fill: var(--paper, #fbfaf7); font-weight: 600 }
.added { fill: var(--paper, #fbfaf7); stroke: var(--soft, #666a75); stroke-width: 1.5 }
</style>
)";

void bar(std::ostream& out, const std::string& look, int from, int to, int y, int height) {
  out << "<rect class='" << look << "' x='" << from << "' y='" << y - height / 2 << "' width='"
      << to - from << "' height='" << height << "'/>\n";
}

void label(std::ostream& out, const std::string& look, int x, int y, const std::string& safe_text) {
  out << "<text class='" << look << "' x='" << x << "' y='" << y << "'>" << safe_text
      << "</text>\n";
}

// Left out when there is no room for it.
void caption(std::ostream& out, const std::string& look, int from, int to, int y,
             const std::string& text) {
  const int letters = (to - from - 10) * 10 / 62;
  if (letters >= 8) label(out, look, from + 7, y, markup(text, static_cast<std::size_t>(letters)));
}

void mark(std::ostream& out, Kind kind, int x, int y, const std::string& tip = {}) {
  constexpr const char* circle = "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0";
  constexpr const char* cross = "m0-2 4-4 2 2-4 4 4 4-2 2-4-4-4 4-2-2 4-4-4-4 2-2z";
  static const std::map<Kind, std::pair<const char*, const char*>> shapes{
      {Kind::Added, {"added", circle}},
      {Kind::Ticked, {"tick", circle}},
      {Kind::Trigger, {"trigger", "m0-8 7 8-7 8-7-8z"}},
      {Kind::Cleanup, {"cleanup", "m-1-7h2.5v14h-2.5z"}},
      {Kind::Cancelled, {"ended", cross}},
      {Kind::Threw, {"ended", cross}}};
  if (!shapes.contains(kind)) return;
  out << "<path class='" << shapes.at(kind).first << "' d='M" << x << ' ' << y
      << shapes.at(kind).second << "'><title>" << markup(tip) << "</title></path>\n";
}

// "slept 199.871 ms" is more than a picture needs.
std::string rounded(const std::string& duration) {
  const double number = std::atof(duration.c_str());
  return duration.ends_with(" ms") && number >= 10 ? std::to_string(std::lround(number)) + " ms"
                                                   : duration;
}

}  // namespace

Picture::Picture(const Run& run) : run_(run), order_(run.lanes.size()), y_(run.lanes.size()) {
  // The square root keeps a short sleep visible beside a long one.
  std::vector<double> gaps;
  double before = 0;
  for (const Step& step : run.steps) {
    const double gap = step.ms - std::exchange(before, step.ms);
    gaps.push_back(gap > 2 ? std::sqrt(gap) : 0);
  }
  const double all_gaps = std::max(std::accumulate(gaps.begin(), gaps.end(), 0.0), 1.0);
  const auto gap_count = static_cast<double>(
      std::count_if(gaps.begin(), gaps.end(), [](double gap) { return gap > 0; }));
  const double room =
      std::max(740 - step_width * static_cast<double>(gaps.size()), 125 * gap_count);
  int x = left;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    x += (run.steps[i].kind == Kind::Printed ? 2 : step_width) +
         static_cast<int>(gaps[i] / all_gaps * room);
    x_.push_back(x);
  }
  width_ = std::max(x + 30, 900);

  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::size_t i) { return std::pair{run.lanes[i].loop, i}; });
  int y = 18;
  for (const std::size_t lane : order_) y_[lane] = y += lane_height;
  height_ = y + 70;
}

std::string Picture::svg() const {
  std::ostringstream out;
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width_ << "' height='" << height_
      << "' viewBox='0 0 " << width_ << ' ' << height_ << "' role='img'>\n"
      << style << "<rect class='paper' x='.5' y='.5' width='" << width_ - 1 << "' height='"
      << height_ - 1 << "' rx='10'/>\n";
  draw_axis(out);
  for (const std::size_t lane : order_) {
    draw_name(out, lane);
    run_.lanes[lane].is_loop ? draw_loop(out, lane) : draw_event(out, lane);
  }
  draw_legend(out);
  out << "</svg>\n";
  return out.str();
}

void Picture::draw_axis(std::ostream& out) const {
  int free_from = 0;
  long last_ms = -1;
  for (std::size_t i = 0; i < run_.steps.size(); ++i) {
    const Step& step = run_.steps[i];
    const bool time_has_passed = i == 0 || step.kind == Kind::Slept || step.kind == Kind::Held;
    if (!time_has_passed || x_[i] < free_from || std::lround(step.ms) == last_ms) continue;
    last_ms = std::lround(step.ms);
    free_from = x_[i] + 60;
    bar(out, "rule", x_[i], x_[i] + 1, height_ / 2 - 8, height_ - 80);
    label(out, "", x_[i] - 14, 25, std::to_string(last_ms) + " ms");
  }
}

void Picture::draw_name(std::ostream& out, std::size_t lane) const {
  const Lane& it = run_.lanes[lane];
  const int indent = 18 + 12 * std::min(it.depth, 4) + (it.is_loop ? 0 : 10);
  const std::string name = it.is_loop && it.depth > 0 ? it.name + " (nested)" : it.name;
  label(out, it.is_loop ? "name loop" : "name", indent, y_[lane] + 4,
        markup(name, static_cast<std::size_t>(left - indent) / 7));
}

// A line of the trace tells what the loop was doing since the line before.
void Picture::draw_loop(std::ostream& out, std::size_t lane) const {
  std::optional<int> from;
  bool ran_an_inner_loop = false;
  for (std::size_t i = 0; i < run_.steps.size(); ++i) {
    const Step& step = run_.steps[i];
    if (step.kind == Kind::Printed) continue;
    if (step.loop != lane) {
      ran_an_inner_loop |= run_.lanes[step.loop].depth > run_.lanes[lane].depth;
      continue;
    }
    const int begin = std::exchange(from, x_[i]).value_or(x_[i] - 5);
    if (std::exchange(ran_an_inner_loop, false) || step.kind == Kind::Held) {
      const std::string why =
          step.kind == Kind::Held ? "blocked " + rounded(step.detail) : "frozen";
      bar(out, "blocked", begin, x_[i], y_[lane], 22);
      caption(out, "on-blocked", begin, x_[i], y_[lane] + 4, why);
    } else if (step.kind == Kind::Slept) {
      bar(out, "asleep", begin, x_[i], y_[lane], 22);
      caption(out, "", begin, x_[i], y_[lane] + 4, "asleep " + rounded(step.detail));
    } else {
      bar(out, "awake", begin, x_[i] + 1, y_[lane], 22);
    }
  }
}

void Picture::draw_event(std::ostream& out, std::size_t lane) const {
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < run_.steps.size(); ++i) {
    if (run_.steps[i].lane == lane && run_.steps[i].kind != Kind::Printed) own.push_back(i);
  }
  for (std::size_t n = 0; n < own.size(); ++n) {
    const Step& step = run_.steps[own[n]];
    const int from = x_[own[n]];
    const int to = n + 1 < own.size() ? x_[own[n + 1]] : x_.back();
    const bool is_waiting = step.state == "waiting";
    if (step.state != "over") bar(out, step.state, from, to, y_[lane], is_waiting ? 2 : 6);
    if (is_waiting) {
      caption(out, "", from, to, y_[lane] - 7, "waits for " + rounded(step.detail.substr(10)));
    }
  }
  for (const std::size_t i : own) {
    mark(out, run_.steps[i].kind, x_[i], y_[lane], run_.steps[i].sentence);
  }
}

void Picture::draw_legend(std::ostream& out) const {
  const int y = height_ - 22;
  int x = 26;
  const auto explain = [&](const std::string& text) {
    label(out, "", x + 12, y + 4, text);
    x += 40 + 6 * static_cast<int>(text.size());
  };
  for (const auto& [look, height] :
       {std::pair{"waiting", 2}, {"ready", 6}, {"running", 6}, {"blocked", 12}}) {
    bar(out, look, x - 8, x + 6, y, height);
    explain(look);
  }
  for (const auto& [kind, text] : {std::pair{Kind::Added, "added"},
                                   {Kind::Ticked, "tick"},
                                   {Kind::Trigger, "trigger"},
                                   {Kind::Cleanup, "cleanup"},
                                   {Kind::Cancelled, "cancelled or threw"}}) {
    mark(out, kind, x, y);
    explain(text);
  }
  label(out, "", width_ - 118, y + 4, "time is not to scale");
}

}  // namespace timeline

#include "page.hpp"

#include <filesystem>

namespace timeline {
namespace {

// ---- The run as JSON. The types at the top of page.js say what each field means.

std::string json_list(const auto& items, auto to_json, const char* brackets = "[]") {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ",") + to_json(item);
  return brackets[0] + list + brackets[1];
}

std::string json_ms(std::optional<Duration> time) {
  return time ? std::to_string(std::chrono::duration<double, std::milli>(*time).count()) : "null";
}

std::string json_object(const std::vector<std::pair<const char*, std::string>>& fields) {
  return json_list(
      fields, [](const auto& it) { return json(it.first) + ':' + it.second; }, "{}");
}

std::string json_frame(const Frame& frame) {
  return json_object(
      {{"name", json(frame.name)}, {"note", json(frame.note)}, {"line", join(frame.line)}});
}

std::string json_pause(const std::pair<const std::size_t, Chain>& pause) {
  return json_object({{"from", join(pause.first)},
                      {"text", json(pause.second.text)},
                      {"lines", json_list(pause.second.lines, join<int>)}});
}

std::string json_lane(const Lane& lane) {
  return json_object({{"name", json(lane.name + lane.of_loop)},
                      {"parent", join(lane.parent)},
                      {"pauses", json_list(lane.paused, json_pause)},
                      {"loop", join(lane.loop)},
                      {"number", join(lane.number)},
                      {"addedAt", join(lane.added_at)}});
}

std::string json_step(const Step& step, int x) {
  constexpr std::array states{"over", "waiting", "ready", "running"};  // In State's order.
  const auto both = [](Lines lines) { return join('[', lines.first, ',', lines.last, ']'); };
  return '\n' + json_object({{"sentence", json(step.sentence)},
                             {"lane", join(step.lane)},
                             {"x", join(x)},
                             {"time", json_ms(step.time)},
                             {"virtualTime", json_ms(step.virtual_time)},
                             {"state", json(states.at(static_cast<std::size_t>(step.state)))},
                             {"waitsFor", json(step.waits_for)},
                             {"due", json_ms(step.due)},
                             {"printed", json(step.printed)},
                             {"inside", join(step.inside)},
                             {"callback", both(step.callback)},
                             {"line", join(step.line)},
                             {"held", both(step.held)},
                             {"stack", json_list(step.stack, json_frame)}});
}

std::string json_run(const Run& run, const Source& source, const Picture& picture) {
  std::size_t index = 0;
  const auto next_step = [&](const Step& step) { return json_step(step, picture.x_of(index++)); };
  return json_object({{"source", json_list(source.lines, json)},
                      {"lanes", json_list(run.lanes, json_lane)},
                      {"steps", json_list(run.steps, next_step)}});
}

// ---- The picture, as rows. Its sizes are in rem, so that it grows with the text.

std::string inline_svg(int width, int height, const std::string& drawing) {
  return join("<svg viewBox='0 0 ", width, ' ', height, "' style='width: ", width / 14.0,
              "rem; height: ", height / 14.0, "rem' aria-hidden='true'>\n", drawing, "</svg>");
}

// The script moves this to the step at hand.
constexpr const char* cursor =
    "<g class='cursor'><rect class='veil' x='7' width='100%' height='100%'/>"
    "<path d='M0 0V32'/><circle cy='19' r='10'/></g>\n";

std::string rows(const Run& run, const Picture& picture) {
  std::string html = "<div class='row' id='axis'><span class='label'>time, not to scale</span>" +
                     inline_svg(picture.width(), Picture::axis_height, picture.axis()) + "</div>\n";
  for (const std::size_t index : picture.order()) {
    const Lane& lane = run.lanes[index];
    const char* const look = lane.is_event() ? "event" : index == program_lane ? "program" : "loop";
    // A loop's group of rows keeps its own row pinned only for as long as the group is in view.
    if (index != program_lane && !lane.is_event()) html += index == 1 ? "<div>\n" : "</div><div>\n";
    html += join("<div class='row ", look, "' id='lane-", index, "'><button class='label' title='",
                 markup(lane.name), "'>", markup(lane.name), "</button>",
                 inline_svg(picture.width(), Picture::lane_height, picture.lane(index, cursor)),
                 "</div>\n");
  }
  return html + "</div>";
}

std::string keys() {
  std::string html;
  for (const auto& [sample, meaning] : Picture::legend()) {
    html += "<li>" + inline_svg(16, 16, sample) + meaning + "</li>\n";
  }
  return html;
}

// In one pass, so that a "{{name}}" in the program's source or output stays as it is.
std::string filled(std::string_view form, const std::map<std::string, std::string>& values) {
  std::string text;
  for (auto open = form.find("{{"); open != std::string_view::npos; open = form.find("{{")) {
    const std::size_t close = form.find("}}", open);
    text += form.substr(0, open);
    text += values.at(std::string{form.substr(open + 2, close - open - 2)});
    form.remove_prefix(close + 2);
  }
  return text += form;
}

}  // namespace

std::string page(const std::string& title, const Run& run, const Source& source,
                 const std::string& folder) {
  const Picture picture{run};
  const auto file = [&](const std::string& name) { return content_of(folder + '/' + name); };
  const std::string file_name = std::filesystem::path{source.path}.filename();
  return filled(file("page.html"), {{"title", markup(readable(title))},
                                    {"style", file("picture.css") + file("page.css")},
                                    {"outcome", run.ended_well ? "good" : "bad"},
                                    {"ending", markup(run.ending)},
                                    {"file", markup(readable(file_name))},
                                    {"problem", markup(source.problem)},
                                    {"rows", rows(run, picture)},
                                    {"legend", keys()},
                                    {"run", json_run(run, source, picture)},
                                    {"script", file("listing.js") + file("page.js")}});
}

}  // namespace timeline

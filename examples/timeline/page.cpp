#include "page.hpp"

#include <sstream>

namespace timeline {
namespace {

constexpr const char* style = R"(<style>
:root { color-scheme: light dark; --page:#f1efe9; --card:#fbfaf7; --rule:#e4e0d6; --ink:#26282e; --soft:#666a75;
        --awake:#2f5fd0; --ready:#e39b12; --wait:#9aa5ba; --good:#148a5c }
@media (prefers-color-scheme: dark) {
  :root { --page:#101217; --card:#191c23; --rule:#2f3440; --ink:#e8eaf0; --soft:#a0a7b8;
          --awake:#78a2ff; --ready:#f2b544; --wait:#66728c; --good:#47cf9a } }
body { margin: 0 auto; padding: 24px; max-width: 1120px; background: var(--page); color: var(--ink);
       font: 15px/1.45 system-ui, sans-serif }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 10px; margin-bottom: 14px }
h1 { margin: 0 auto 0 0; font-size: 22px } h1 small, #where, li small, #note { color: var(--soft); font-weight: 400 }
button { padding: 6px 14px; border: 1px solid var(--rule); border-radius: 8px; background: var(--card);
         color: inherit; font: inherit; cursor: pointer } button:disabled { opacity: .4 }
input { width: 180px; accent-color: var(--awake) }
#picture { overflow: auto; max-height: 55vh; border: 1px solid var(--rule); border-radius: 10px; background: var(--card) }
#picture svg { display: block; margin: auto } #picture .paper { stroke: none }
#future { fill: var(--card); opacity: .5 } #cursor { fill: var(--ink) } #ring { fill: none; stroke: var(--ink) }
#caption { margin: 16px 4px; min-height: 78px } #where { font-size: 13px }
#sentence { margin: 2px 0; font-size: 19px; overflow-wrap: anywhere }
#panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(210px, 1fr)); gap: 12px }
section { min-height: 130px; padding: 10px 14px; border: 1px solid var(--rule); border-top: 3px solid var(--colour);
          border-radius: 10px; background: var(--card) }
h2 { margin: 0 0 6px; color: var(--soft); font-size: 12px; letter-spacing: .06em; text-transform: uppercase }
ul { margin: 0; padding: 0; list-style: none; max-height: 240px; overflow: auto; overflow-wrap: anywhere }
ul:empty::after { content: "nothing"; color: var(--soft); font-style: italic }
li small { display: block; margin-bottom: 4px } #printed li { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap }
</style>
)";

constexpr const char* controls = R"(
<button id="back" title="Left arrow">← Back</button>
<input id="slider" type="range" min="1" aria-label="Step">
<button id="forward" title="Right arrow">Forward →</button>
)";

constexpr const char* panels = R"(
<div id="caption" aria-live="polite"><div id="where"></div><p id="sentence"></p></div>
<div id="panels">
<section style="--colour: var(--wait);"><h2>Waiting</h2><ul id="waiting"></ul></section>
<section style="--colour: var(--ready);"><h2>Ready, in order</h2><ul id="ready"></ul></section>
<section style="--colour: var(--awake);"><h2>Running</h2><ul id="running"></ul></section>
<section style="--colour: var(--good);"><h2>Printed</h2><ul id="printed"></ul></section>
</div>
)";

// The steps reach this as escaped attributes and leave it as textContent, so names stay text.
constexpr const char* script = R"(<script>
const $ = id => document.getElementById(id);
const steps = [...$('steps').children].map(item => item.dataset);
const svg = document.querySelector('svg');
const set = (node, values) => Object.entries(values).forEach(pair => node.setAttribute(...pair));
for (const [tag, id] of [['rect', 'future'], ['rect', 'cursor'], ['circle', 'ring']]) {
  set(svg.appendChild(document.createElementNS(svg.namespaceURI, tag)), {id});
}
let current = 0;

function list(id, text, detail) {
  const item = $(id).appendChild(document.createElement('li'));
  item.textContent = text;
  if (detail) item.appendChild(document.createElement('small')).textContent = detail;
}

function show(wanted) {
  current = Math.max(0, Math.min(steps.length - 1, wanted));
  for (const id of ['waiting', 'ready', 'running', 'printed']) $(id).replaceChildren();
  const latest = new Map();  // Each event's last step, in the order in which they changed state.
  for (const step of steps.slice(0, current + 1)) {
    if (step.state === 'printed') list('printed', step.detail);
    if (!step.name) continue;
    if (latest.get(step.y)?.state !== step.state || step.ticked) latest.delete(step.y);
    latest.set(step.y, step);
  }
  for (const step of latest.values()) {
    if (step.state !== 'over') list(step.state, step.name, step.state === 'waiting' && step.detail);
  }

  const {x, y, where, sentence} = steps[current];
  const height = svg.height.baseVal.value - 74;
  set($('future'), {x: +x + 8, y: 32, width: svg.width.baseVal.value, height});
  set($('cursor'), {x: x - 0.5, y: 32, width: 1, height});
  set($('ring'), {cx: x, cy: y || 0, r: y ? 11 : 0});
  $('picture').scrollLeft = x - $('picture').clientWidth * 0.7;
  if (y) $('picture').scrollTop = y - $('picture').clientHeight * 0.7;
  $('where').textContent = `Step ${current + 1} of ${steps.length} · ${where}`;
  $('sentence').textContent = sentence;
  $('slider').value = current + 1;
  $('back').disabled = current === 0;
  $('forward').disabled = current === steps.length - 1;
}

$('slider').max = steps.length;
$('slider').oninput = () => show($('slider').value - 1);
$('back').onclick = () => show(current - 1);
$('forward').onclick = () => show(current + 1);
svg.onclick = click => {
  const x = click.clientX - svg.getBoundingClientRect().left;
  show(steps.findLastIndex(step => step.x <= x + 5));
};
document.onkeydown = key => {
  const wanted = {ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity}[key.key];
  if (wanted === undefined || key.altKey) return;
  key.preventDefault();
  show(wanted);
};
show((parseInt(location.hash.slice(1)) || 1) - 1);
</script>
)";

void write_step(std::ostream& out, const Run& run, const Picture& picture, std::size_t index) {
  const Step& step = run.steps[index];
  const bool is_output = step.kind == Kind::Printed;
  out << "<i data-x='" << picture.x_of_step(index) << "' data-state='"
      << (is_output ? "printed" : step.state) << "' data-detail='" << markup(step.detail)
      << "' data-sentence='" << markup(step.sentence) << "' data-where='" << step.ms
      << " ms · pass " << step.pass << "'";
  if (step.kind == Kind::Ticked) out << " data-ticked='yes'";
  if (!is_output) {
    const Lane& lane = run.lanes[step.lane];
    out << " data-y='" << picture.y_of_lane(step.lane) << "'";
    const std::string loop = lane.loop == 1 ? "" : " (loop " + std::to_string(lane.loop) + ')';
    if (!lane.is_loop) out << " data-name='" << markup(lane.name) << loop << "'";
  }
  out << "></i>\n";
}

}  // namespace

std::string page(const std::string& title, const Run& run, const Picture& picture) {
  std::ostringstream out;
  out << "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n"
      << "<meta name='viewport' content='width=device-width'>\n<title>" << markup(title)
      << "</title>\n"
      << style << "<header><h1>" << markup(title)
      << " <small>one real run, step by step</small></h1>" << controls
      << "</header>\n<div id='picture'>" << picture.svg() << "</div>" << panels
      << "<p id='note'>Use the arrow keys, or click in the picture.";
  if (run.lines_left_out > 0) {
    out << " The run went on for " << run.lines_left_out << " more lines.";
  }
  out << "</p>\n<div id='steps' hidden>\n";
  for (std::size_t i = 0; i < run.steps.size(); ++i) write_step(out, run, picture, i);
  out << "</div>\n" << script << "</html>\n";
  return out.str();
}

}  // namespace timeline

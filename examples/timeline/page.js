// Replays a run. Everything on the page follows from two numbers: the step, and the lane followed.

/**
 * @typedef {object} Lane Lane 0 is the program's, and as an event it means "none".
 * @property {string} name
 * @property {number} loop The lane of its loop.
 * @property {number} number Of an event, or else 0.
 * @property {number} addedAt The line of its add<...>, or 0.
 * @property {boolean} isVirtual
 *
 * @typedef {object} Step Times are in milliseconds.
 * @property {string} sentence
 * @property {number} lane
 * @property {number} x In the picture.
 * @property {number} time
 * @property {?number} virtualTime
 * @property {'waiting' | 'ready' | 'running' | 'over'} state Of the event, from here on.
 * @property {string} waitsFor Besides its deadline.
 * @property {?number} due Its deadline, on its loop's clock.
 * @property {?string} printed
 * @property {number} inside The event whose tick() or trigger() this happens in.
 * @property {[number, number]} callback The first and last line of the function that that called.
 * @property {number} line Where the program is, or 0.
 * @property {{name: string, note: string, line: number}[]} stack The outermost first.
 */

/** @type {(id: string) => HTMLElement} */
const $ = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{source: string[], lanes: Lane[], steps: Step[]}} */
const {source, lanes, steps} = JSON.parse($('run').textContent ?? '');
const listing = new Listing($('source'), source);
const slider = /** @type {HTMLInputElement} */ ($('slider'));
const hasSeveralLoops = lanes.some(lane => lane.loop > 1);

// g++ may place an add<...> on its last line, where a reader looks for its first.
lanes.forEach(({addedAt}, lane) => {
  const adding = steps.find(step => step.lane === lane);
  if (addedAt === 0 || adding?.line !== addedAt) return;
  [adding.line] = listing.callAt(addedAt);
  adding.stack[adding.stack.length - 1].note = `line ${adding.line}`;
});

let current = 0;
/** @type {?number} */
let followed = null;

// ---- Words

/** @type {(ms: number) => string} As in_words() in words.cpp. */
function inWords(ms) {
  if (ms >= 59500) ms = Math.round(ms / 1e3) * 1e3;
  /** @type {[number, string][]} */
  const units = [[86400e3, 'd'], [3600e3, 'h'], [60e3, 'min'], [1e3, 's']];
  const index = units.findIndex(([size]) => ms >= size);
  if (index < 0) return `${ms >= 10 ? Math.round(ms) : +ms.toFixed(1)} ms`;
  if (index === 3) return `${+(ms / 1e3).toFixed(2)} s`;
  const [[large, largeName], [small, smallName]] = units.slice(index);
  const rest = Math.floor(ms % large / small);
  return `${Math.floor(ms / large)} ${largeName}` + (rest > 0 ? ` ${rest} ${smallName}` : '');
}

/** @type {(index: number) => string} Two loops both have an event #1. */
function nameOf(index) {
  const {name, number, loop} = lanes[index];
  return hasSeveralLoops && number > 0 ? `${name} (${lanes[loop].name.replace(' ', '\u00a0')})` : name;
}

// ---- What each event is doing

/**
 * Each live event's latest step. Those that are ready come in the order of their turns.
 * @returns {Step[]}
 */
function liveEvents() {
  /** @type {Map<number, Step>} */
  const latest = new Map();
  for (const step of steps.slice(0, current + 1)) {
    if (latest.get(step.lane)?.state !== step.state) latest.delete(step.lane);
    if (step.state !== 'over') latest.set(step.lane, step);
  }
  /** @type {(event: Step) => number} */
  const turnOf = ({lane, state}) => {
    if (state === 'running') return 0;
    if (state === 'waiting') return lanes[lane].loop * 1e6 + lanes[lane].number;
    const turn = steps.findIndex((step, i) => i > current && step.lane === lane && step.state !== state);
    return turn < 0 ? steps.length : turn;
  };
  const turns = new Map([...latest.values()].map(event => [event, turnOf(event)]));
  return [...turns].sort((a, b) => a[1] - b[1]).map(([event]) => event);
}

/** @type {(event: Step) => number} How long it is until its deadline. Negative when overdue. */
function timeLeft({lane, due}) {
  const loop = lanes[lane].loop;
  /** @type {(step: Step, index: number) => boolean} */
  const tellsTheTime = (step, index) => index <= current && lanes[step.lane].loop === loop;
  const now = lanes[loop].isVirtual ? steps.findLast(tellsTheTime)?.virtualTime : steps[current].time;
  return (due ?? Infinity) - (now ?? 0);
}

/** @type {(event: Step) => HTMLElement} */
function detailOf(event) {
  const left = timeLeft(event);
  if (left <= -5) return element('small', `${inWords(-left)} late`, 'overdue');
  if (event.state !== 'waiting') return element('small');
  if (left <= 0) return element('small', 'due now');
  const waits = [event.waitsFor, event.due === null ? '' : `${inWords(left)} more`];
  return element('small', `for ${waits.filter(Boolean).join(' or ')}`);
}

// ---- Showing a step

/**
 * Scrolls no further than it takes to show the target, so that the view does not leap about.
 * @param {HTMLElement} pane
 * @param {?Element | undefined} target
 * @param {number} [margin] To keep clear above and below it, if there is room.
 * @param {number} [covered] How much of the pane's top is hidden by what is pinned there.
 */
function reveal(pane, target, margin = 0, covered = 0) {
  if (!target) return;
  const box = target.getBoundingClientRect();
  const top = pane.getBoundingClientRect().top + covered;
  const height = pane.clientHeight - covered;
  const clear = Math.max(0, Math.min(margin, (height - box.height) / 2));
  const tooLow = Math.max(0, box.bottom + clear - top - height);
  pane.scrollTop += Math.min(tooLow, box.top - clear - top);
}

/** @type {(list: HTMLElement, text: string, action: () => void) => HTMLElement} */
function addButton(list, text, action) {
  const button = list.appendChild(element('li')).appendChild(element('button', text));
  button.onclick = action;
  return button;
}

/** @param {Step} now */
function showStates(now) {
  const lists = ['waiting', 'ready', 'running'].map($);
  const scrolled = lists.map(list => list.scrollTop);
  for (const list of lists) list.replaceChildren();
  for (const event of liveEvents()) {
    const button = addButton($(event.state), `${nameOf(event.lane)} `, () => follow(event.lane));
    button.append(detailOf(event));
    button.classList.toggle('current', event.lane === now.lane);
  }
  if (now.state === 'over' && lanes[now.lane].number > 0) {
    const button = addButton($('running'), `${nameOf(now.lane)} `, () => follow(now.lane));
    button.append(element('small', 'its cleanup()'));
    button.classList.add('current');
  }
  lists.forEach((list, index) => {
    list.scrollTop = scrolled[index];
    reveal(list, list.querySelector('.current'));
  });
}

/** @param {Step} now */
function showSource(now) {
  const addedAt = lanes[now.lane].addedAt || lanes[now.inside].addedAt;
  const [from, to] = listing.callAt(addedAt);
  const [first, last] = now.callback;
  // Most callbacks are written inside their add<...>, and then their own mark takes over.
  const isAboutCallback = first > 0 && (now.lane === now.inside || lanes[now.lane].number === 0);
  const overlaps = isAboutCallback && from <= last && first <= to;
  listing.mark('adds', from, overlaps ? first - 1 : to);
  listing.mark('runs', first, last);
  listing.mark('now', now.line, now.line);

  const margin = 2 * parseFloat(getComputedStyle($('source')).lineHeight);
  for (const wanted of isAboutCallback ? [last, first, now.line] : [to, from, now.line]) {
    reveal($('source'), listing.items[wanted - 1], margin);
  }
}

/** @param {Step} now */
function showStack(now) {
  $('stack').replaceChildren();
  for (const {name, note, line} of now.stack) {
    const item = element('li', '', line > 0 ? 'own' : '');
    item.append(element('span', name), element('small', note));
    item.title = `${name} ${note}`;
    $('stack').prepend(item);
  }
}

const printedLines = steps.flatMap(({printed}, index) =>
  printed === null ? [] : [{index, button: addButton($('printed'), printed, () => show(index))}]);

function showPrinted() {
  for (const {index, button} of printedLines) {
    /** @type {HTMLElement} */ (button.parentElement).hidden = index > current;
    button.classList.toggle('current', index === current);
  }
  reveal($('printed'), printedLines.findLast(({index}) => index <= current)?.button);
}

/** @type {(tag: string, attributes: Record<string, string | number>) => Element} */
function shape(tag, attributes) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  return node;
}

const rows = lanes.map((_, index) => $(`lane-${index}`));
const drawings = rows.map(row => /** @type {SVGSVGElement} */ (row.querySelector('svg')));
const ring = shape('circle', {id: 'ring', cy: 19, r: 10});
const veils = drawings.map(drawing => /** @type {Element} */ (drawing.querySelector('.veil')));
for (const veil of veils) veil.after(shape('rect', {class: 'cursor', width: 1, height: '100%'}));

/**
 * @param {Step} now
 * @param {boolean} wasClicked Then it is in view, and must not move from under the pointer.
 */
function showPicture(now, wasClicked) {
  for (const veil of veils) {
    veil.setAttribute('x', `${now.x + 7}`);
    veil.nextElementSibling?.setAttribute('x', `${now.x - 0.5}`);
  }
  ring.setAttribute('cx', `${now.x}`);
  drawings[now.lane].append(ring);
  rows.forEach((row, index) => {
    row.classList.toggle('current', index === now.lane);
    row.classList.toggle('followed', index === followed);
  });
  if (wasClicked) return;

  // Sideways first. The names cover the left edge.
  const pane = $('picture');
  const left = /** @type {Element} */ (rows[0].firstElementChild).getBoundingClientRect().right;
  const right = pane.getBoundingClientRect().left + pane.clientWidth;
  const clear = (right - left) / 8;
  const box = ring.getBoundingClientRect();
  pane.scrollLeft += Math.min(Math.max(0, box.right + clear - right), box.left - clear - left);

  // An event's row has its loop's pinned above it. A loop's own is pinned while its group shows.
  const row = rows[now.lane];
  const pinned = $('axis').offsetHeight + rows[0].offsetHeight;
  if (now.lane > 0) reveal(pane, row, 0, lanes[now.lane].number > 0 ? pinned + row.offsetHeight : pinned);
}

// ---- Moving

/** @type {(step: Step) => boolean} What an event's callback does counts as the event's too. */
const isFollowed = step =>
  followed === null || step.lane === followed || (followed > 0 && step.inside === followed);
const stepBefore = () => steps.findLastIndex((step, index) => index < current && isFollowed(step));
const stepAfter = () => steps.findIndex((step, index) => index > current && isFollowed(step));

let addressTimer = 0;

/**
 * @param {number} wanted Ignored if there is no such step.
 * @param {boolean} [wasClicked] Its mark in the picture.
 */
function show(wanted, wasClicked = false) {
  if (wanted in steps) current = wanted;
  const now = steps[current];
  const time = now.virtualTime === null ? inWords(now.time) : `${inWords(now.virtualTime)}, virtual`;
  $('sentence').textContent = now.sentence;
  $('where').textContent = `Step ${current + 1} of ${steps.length} · ${time}`;
  $('following').hidden = followed === null;
  $('following').textContent = `✕ Following ${nameOf(followed ?? 0)}`;
  $('back').toggleAttribute('disabled', stepBefore() < 0);
  $('forward').toggleAttribute('disabled', stepAfter() < 0);
  slider.value = `${current + 1}`;
  showStates(now);
  showSource(now);
  showStack(now);
  showPrinted();
  showPicture(now, wasClicked);

  // Not at once: a browser refuses to change the address as fast as a held key repeats.
  clearTimeout(addressTimer);
  const address = `#${current + 1}` + (followed === null ? '' : `,${followed}`);
  addressTimer = setTimeout(() => history.replaceState(null, '', address), 50);
}

/** @type {(lane: number, x: number) => number} The lane's nearest step, or -1 if it has none. */
function nearestStep(lane, x) {
  const own = [...steps.keys()].filter(index => steps[index].lane === lane);
  return own.sort((a, b) => Math.abs(steps[a].x - x) - Math.abs(steps[b].x - x))[0] ?? -1;
}

/** @param {?number} lane Choosing the one that is followed lets go of it. */
function follow(lane) {
  followed = lane === followed ? null : lane;
  show(isFollowed(steps[current]) ? current : nearestStep(followed ?? 0, steps[current].x));
}

/** @type {(lane: number, click: MouseEvent) => void} */
function clickIn(lane, click) {
  const box = drawings[lane].getBoundingClientRect();
  const x = (click.clientX - box.left) / box.width * drawings[lane].viewBox.baseVal.width;
  const nearest = nearestStep(lane, x);
  const isOnMark = nearest >= 0 && Math.abs(steps[nearest].x - x) <= 7;
  if (!isOnMark) followed = lane;
  if (followed !== lane) followed = null;
  show(nearest, isOnMark);
}

function showAddress() {
  const [step, lane] = location.hash.slice(1).split(',').map(part => parseInt(part));
  followed = lane in lanes ? lane : null;
  show(Math.min(step || 1, steps.length) - 1);
}

/** @param {string} name */
function showTab(name) {
  document.body.dataset.tab = name;
  for (const tab of $('tabs').querySelectorAll('button')) tab.ariaPressed = `${tab.dataset.tab === name}`;
}

slider.max = `${steps.length}`;
slider.oninput = () => show(slider.valueAsNumber - 1);
$('back').onclick = () => show(stepBefore());
$('forward').onclick = () => show(stepAfter());
$('ending').onclick = () => show(steps.length - 1);
$('following').onclick = () => follow(null);
rows.forEach((row, lane) => {
  row.firstElementChild?.addEventListener('click', () => follow(lane));
  drawings[lane].onclick = click => clickIn(lane, click);
});
for (const tab of $('tabs').querySelectorAll('button')) {
  tab.onclick = () => {
    showTab(tab.dataset.tab ?? '');
    show(current);
  };
}

document.onkeydown = press => {
  if (press.altKey || press.ctrlKey || press.metaKey) return;
  // A lecturer's clicker sends Page Up and Page Down.
  const wanted = {
    ArrowLeft: stepBefore(), PageUp: stepBefore(), Home: steps.findIndex(isFollowed),
    ArrowRight: stepAfter(), PageDown: stepAfter(), End: steps.findLastIndex(isFollowed),
  }[press.key];
  if (press.key === 'Escape') follow(null);
  if (wanted === undefined) return;
  press.preventDefault();
  show(wanted);
};
window.onhashchange = showAddress;
window.onresize = () => show(current);

showTab('source');
showAddress();

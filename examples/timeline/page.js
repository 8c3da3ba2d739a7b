// Replays a run. Everything on the page follows from two numbers: the step, and the lane followed.

/**
 * @typedef {object} Lane Lane 0 is the program's, and as an event it means "none".
 * @property {string} name
 * @property {number} loop The lane of its loop.
 * @property {number} number Of an event, or else 0.
 * @property {number} addedAt The line of its add<...>, or 0.
 * @property {number} parent Of a task that is a branch of all(), race() or within().
 * @property {{from: number, text: string, lines: number[]}[]} pauses Its paused coroutines, from that step on.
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
 * @property {string} printed With its newline, if it has one.
 * @property {number} inside The event whose tick() or trigger() this happens in.
 * @property {[number, number]} callback The first and last line of the function that that called.
 * @property {number} line Where the program is, or 0.
 * @property {[number, number]} held Of a stall: the lines in which the time went.
 * @property {{name: string, note: string, line: number}[]} stack The outermost first.
 */

/** @type {(id: string) => HTMLElement} */
const $ = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{source: string[], lanes: Lane[], steps: Step[]}} */
const {source, lanes, steps} = JSON.parse($('run').textContent ?? '');
const listing = new Listing($('source'), source);
const slider = /** @type {HTMLInputElement} */ ($('slider'));
document.body.classList.toggle('no-tasks', !lanes.some(({pauses}) => pauses.some(({text}) => text)));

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

/** @type {(ms: number) => string} */
function inWords(ms) {
  /** @type {[number, string][]} */
  const units = [[86400e3, 'd'], [3600e3, 'h'], [60e3, 'min'], [1e3, 's']];
  const [size, name] = units.find(([size]) => ms >= size * .9995) ?? [1, 'ms'];
  return `${+(ms / size).toFixed(size > 1 ? 2 : ms < 10 ? 1 : 0)} ${name}`;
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
function timeLeft({lane, due, virtualTime}) {
  const loop = lanes[lane].loop;
  /** @type {(step: Step, index: number) => boolean} */
  const tellsTheTime = (step, index) => index <= current && lanes[step.lane].loop === loop;
  const now = virtualTime !== null ? steps.findLast(tellsTheTime)?.virtualTime : steps[current].time;
  return (due ?? Infinity) - (now ?? 0);
}

/** @type {(event: Step) => HTMLElement} */
function detailOf(event) {
  if (event.state === 'over') return element('small', 'its cleanup()');
  const left = timeLeft(event);
  if (left <= -5) return element('small', `${inWords(-left)} late`, 'overdue');
  if (event.state !== 'waiting') return element('small');
  if (left <= 0) return element('small', 'due now');
  const waits = [event.waitsFor, event.due === null ? '' : `${inWords(left)} more`];
  return element('small', `for ${waits.filter(Boolean).join(' or ')}`);
}

// ---- Showing a step

/** @type {(target: ?Element | undefined) => void} No further than it takes, or the view would leap about. */
const reveal = target => target?.scrollIntoView({block: 'nearest'});

/** @type {(list: HTMLElement, text: string, action: () => void) => HTMLElement} */
function addItem(list, text, action) {
  const item = list.appendChild(element('li'));
  item.appendChild(element('button', text)).onclick = action;
  return item;
}

/** @param {HTMLElement} list Its panel gets a badge, so that a part is not taken for the whole. */
function countWhatIsHidden(list) {
  const {top, bottom} = list.getBoundingClientRect();
  const hidden = [...list.querySelectorAll('li:not([hidden])')].filter(item => {
    const box = item.getBoundingClientRect();
    const y = box.top + Math.min(box.height / 2, 12);
    return y < top || y > bottom || !item.contains(document.elementFromPoint(box.left + 4, y));
  });
  list.parentElement?.setAttribute('data-more', hidden.length > 0 ? `${hidden.length} more` : '');
}

/** @param {Step} now The lists begin at their tops. The CSS keeps the event at hand in view. */
function showStates(now) {
  for (const list of ['waiting', 'ready', 'running']) $(list).replaceChildren();
  const isCleanup = now.state === 'over' && lanes[now.lane].number > 0;
  for (const event of isCleanup ? [...liveEvents(), now] : liveEvents()) {
    const list = $(event.state === 'over' ? 'running' : event.state);
    const item = addItem(list, `${lanes[event.lane].name} `, () => follow(event.lane));
    item.children[0].append(detailOf(event));
    item.classList.toggle('current', event.lane === now.lane);
    list.scrollTop = 0;
  }
}

/**
 * The tasks that this one awaits, each followed by those that it awaits in turn.
 * @type {(parent: number, depth: number) => {lane: number, depth: number, text: string, lines: number[]}[]}
 */
const pausedUnder = (parent, depth) => lanes.flatMap((it, lane) => {
  const pause = it.number > 0 && it.parent === parent && it.pauses.findLast(({from}) => from <= current);
  return pause ? [{...pause, lane, depth}, ...pausedUnder(lane, depth + 1)].filter(({text}) => text) : [];
});

/** @param {Step} now Lists the paused coroutines, and puts each task's number beside their lines. */
function showPaused(now) {
  const tasks = pausedUnder(0, 0);
  $('paused').replaceChildren();
  for (const {lane, depth, text} of tasks) {
    const item = addItem($('paused'), `${depth > 0 ? '↳ ' : ''}#${lanes[lane].number} ${text}`, () => follow(lane));
    item.style.paddingLeft = `${Math.min(depth, 6)}rem`;
    if (item.classList.toggle('current', lane === now.lane)) reveal(item);
  }
  listing.items.forEach((item, index) => {
    const here = tasks.filter(({lines}) => lines.includes(index + 1));
    item.dataset.tasks = here.map(({lane}) => `#${lanes[lane].number}`).join(' ');
    item.classList.toggle('paused', here.length > 0);
    if (here.some(({lane}) => lane === now.lane || lane === now.inside)) reveal(item);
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
  listing.mark('adds', [from, overlaps ? first - 1 : to]);
  listing.mark('runs', now.callback);
  listing.mark('now', [now.line, now.line]);
  listing.mark('holds', now.held, now.held[0] > 0 ? [now.line, now.line] : now.held);
  const wanted = isAboutCallback ? [last, first, ...now.held] : [to, from];
  for (const line of [...wanted, now.line]) reveal(listing.items[line - 1]);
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
  printed ? [{index, item: addItem($('printed'), printed, () => show(index))}] : []);

function showPrinted() {
  for (const {index, item} of printedLines) {
    item.hidden = index > current;
    item.classList.toggle('current', index === current);
    item.classList.toggle('unfinished', !steps[index].printed.endsWith('\n'));
  }
  reveal(printedLines.findLast(({index}) => index <= current)?.item);
}

const rows = lanes.map((_, index) => $(`lane-${index}`));
const drawings = rows.map(row => /** @type {SVGSVGElement} */ (row.querySelector('svg')));
const namesEdge = () => $('axis').children[0].getBoundingClientRect().right;

/** Half under the names, "100 ms" would read "0 ms". */
function hideCutCaptions() {
  const edge = namesEdge();
  const captions = [...$('rows').querySelectorAll('text')];
  const areCut = captions.map(caption => caption.getBoundingClientRect().left < edge);
  captions.forEach((caption, index) => caption.classList.toggle('cut', areCut[index]));
}

/**
 * @param {Step} now
 * @param {boolean} wasClicked Then it is in view, and must not move from under the pointer.
 */
function showPicture(now, wasClicked) {
  rows.forEach((row, index) => {
    row.querySelector('.cursor')?.setAttribute('transform', `translate(${now.x})`);
    row.classList.toggle('current', index === now.lane);
    row.classList.toggle('followed', index === followed);
  });
  if (wasClicked) return;

  const pane = $('picture');
  const [left, right] = [namesEdge(), pane.getBoundingClientRect().left + pane.clientWidth];
  const {x} = /** @type {Element} */ (rows[now.lane].querySelector('.cursor path')).getBoundingClientRect();
  const clear = (right - left) / 6;
  pane.scrollLeft += Math.min(Math.max(0, x + clear - right), x - clear - left);
  reveal(rows[now.lane].firstElementChild);
}

// ---- Moving

/** @type {(step: Step) => string} What the event that is followed still does at the very end. */
function stateAtEnd(step) {
  const state = step === steps.at(-1) ? steps.findLast(({lane}) => lane === followed)?.state : 'over';
  return state === 'over' ? '' : state ?? '';
}

/** @type {(step: Step) => boolean} What an event's callback does counts as the event's too. */
const isFollowed = step => followed === null || step.lane === followed ||
                           (followed > 0 && step.inside === followed) || stateAtEnd(step) !== '';
const stepBefore = () => steps.findLastIndex((step, index) => index < current && isFollowed(step));
const stepAfter = () => steps.findIndex((step, index) => index > current && isFollowed(step));

const lists = ['waiting', 'ready', 'running', 'paused', 'stack', 'printed'].map($);
let addressTimer = 0;

/**
 * @param {number} wanted Ignored if there is no such step.
 * @param {boolean} [wasClicked] Its mark in the picture.
 */
function show(wanted, wasClicked = false) {
  if (wanted in steps) current = wanted;
  const now = steps[current];
  const time = now.virtualTime === null ? inWords(now.time) : `${inWords(now.virtualTime)}, virtual`;
  const still = stateAtEnd(now) && `“${lanes[followed ?? 0].name}” is still ${stateAtEnd(now)}. `;
  $('sentence').textContent = still + now.sentence;
  $('where').textContent = `Step ${current + 1} of ${steps.length} · ${time}`;
  $('following').hidden = followed === null;
  $('following').textContent = `✕ Following ${lanes[followed ?? 0].name}`;
  $('back').toggleAttribute('disabled', stepBefore() < 0);
  $('forward').toggleAttribute('disabled', stepAfter() < 0);
  slider.value = `${current + 1}`;
  showStates(now);
  showPaused(now);
  showSource(now);
  showStack(now);
  showPrinted();
  showPicture(now, wasClicked);
  hideCutCaptions();
  lists.forEach(countWhatIsHidden);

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
  let wanted = nearestStep(lane, x);
  const isOnMark = wanted >= 0 && Math.abs(steps[wanted].x - x) <= 7;
  // A frozen loop's bar begins with the step that names the cause, and a blocked one's ends with it.
  for (const bar of drawings[lane].querySelectorAll('.frozen, .blocked')) {
    const {x: from, width} = /** @type {SVGRectElement} */ (bar).getBBox();
    const cause = bar.matches('.frozen') ? from : from + width;
    if (!isOnMark && x >= from && x <= from + width) wanted = steps.findIndex(step => step.x === cause);
  }
  const follows = isOnMark ? followed === lane : lanes[lane].number > 0;
  followed = follows ? lane : null;
  show(wanted, isOnMark);
}

function showAddress() {
  const [step, lane] = location.hash.slice(1).split(',').map(part => parseInt(part));
  followed = lane in lanes ? lane : null;
  show(Math.min(step || 1, steps.length) - 1);
}

slider.max = `${steps.length}`;
slider.oninput = () => show(slider.valueAsNumber - 1);
$('back').onclick = () => show(stepBefore());
$('forward').onclick = () => show(stepAfter());
$('ending').onclick = () => show(steps.length - 1);
$('picture').onscroll = hideCutCaptions;
for (const list of lists) list.onscroll = () => countWhatIsHidden(list);
$('following').onclick = () => follow(null);
rows.forEach((row, lane) => {
  row.firstElementChild?.addEventListener('click', () => follow(lane));
  drawings[lane].onclick = click => clickIn(lane, click);
});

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
window.onresize = $('tabs').onchange = () => show(current);

showAddress();

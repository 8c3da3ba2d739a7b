// What a person would see on the page. The tests call these functions inside it.

/** @type {string[]} */
const scriptErrors = [];
addEventListener('error', error => scriptErrors.push(error.message));

/** @type {(selector: string) => Element[]} */
const all = selector => [...document.querySelectorAll(selector)];
/** @type {(selector: string) => Element} */
const one = selector => all(selector)[0];
/** @type {(selector: string, words: string) => Element | undefined} */
const saying = (selector, words) => all(selector).find(it => it.textContent?.includes(words));
/** @type {() => number} */
const stepNumber = () => parseInt(one('#where').textContent?.replace('Step', '') ?? '');
/** @type {(key: string) => void} Quicker than a real key, for going through a whole run. */
const tap = key => void document.dispatchEvent(new KeyboardEvent('keydown', {key}));

/** @type {(selector: string) => Element} */
const widest = selector =>
  all(selector).sort((a, b) => b.getBoundingClientRect().width - a.getBoundingClientRect().width)[0];

/** @type {(target: Element) => Element} Of the picture, which a person would scroll to it. */
function inView(target) {
  target.scrollIntoView({block: 'nearest', inline: 'end'});
  return target;
}

/** @type {(target: Element) => string} */
function middleOf(target) {
  const {left, top, width, height} = target.getBoundingClientRect();
  return `"x":${left + width / 2},"y":${top + height / 2}`;
}

/**
 * Inside the viewport, and neither scrolled out of its panel nor covered by something pinned.
 * @param {Element | undefined} target
 * @returns {boolean}
 */
function isInView(target) {
  if (!target) return false;
  const {left, top, width, height} = target.getBoundingClientRect();
  const onTop = document.elementFromPoint(left + width / 2, top + height / 2);
  if (getComputedStyle(target).visibility === 'hidden') return false;
  return width > 0 && (target.closest('svg') ?? target).contains(onTop);
}

/** @type {(selector: string) => string} The text of those that are in view, joined by "|". */
const seen = selector => all(selector).filter(isInView).map(it => it.textContent?.trim()).join('|');

/** @type {(line: Element) => string} The numbers of the tasks that are paused at a line of source. */
const tagOf = line => getComputedStyle(line, '::after').content.replaceAll('"', '');

/** @returns {string} Those in view, without line numbers, and with a space for each step of indent. */
function pausedTasks() {
  const rows = all('#paused button').filter(isInView);
  const indents = [...new Set(rows.map(row => row.getBoundingClientRect().left))].sort((a, b) => a - b);
  return rows.map(row => ' '.repeat(indents.indexOf(row.getBoundingClientRect().left)) +
                         row.textContent?.replace(/ line\s\d+/g, '')).join('|');
}

/** @param {string} words Steps forward until the sentence has them. */
function stepTo(words) {
  while (!saying('#sentence', words)) {
    if (one('#forward').hasAttribute('disabled')) throw new Error(`no step says ${words}`);
    tap('ArrowRight');
  }
}

/** @returns {string[]} Texts in the picture of which the names hide the beginning, but not the end. */
function halfHiddenTexts() {
  const edge = one('#axis .label').getBoundingClientRect().right;
  return all('#rows text').filter(text => {
    const {left, right} = text.getBoundingClientRect();
    return left < edge && right > edge && getComputedStyle(text).visibility === 'visible';
  }).map(text => `the start of “${text.textContent}”`);
}

/** @type {(list: string) => number} How many more its badge says there are. */
const badge = list => parseInt(getComputedStyle(one(`${list}-panel`), '::after').content.slice(1)) || 0;

/** @returns {string[]} Lists that have an item out of view, and do not say so. */
const listsThatLookComplete = () => ['#waiting', '#ready', '#running', '#paused', '#stack', '#printed'].filter(list =>
  one(list).checkVisibility() && badge(list) === 0 && !all(`${list} li:not([hidden])`).every(beginsInView));

/** @type {(item: Element) => boolean} Its first line, which has the name. */
function beginsInView(item) {
  const {left, top} = item.getBoundingClientRect();
  return item.contains(document.elementFromPoint(left + 12, top + 9));
}

/** @type {(selector: string) => string} The text of those that are too small for it. */
const clipped = selector => all(selector).filter(it =>
  it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight + 1).map(it => it.textContent).join('|');

/** @returns {string} The first thing that is out of view at some step, or "". */
function firstThingOutOfView(steps = Infinity) {
  const always = ['#back', '#forward', '#sentence', '#where', '#ending', '.current circle', '.current > .label',
                  '#legend li:first-child', '#legend li:last-child', '#waiting-panel h2', '#running-panel h2'];
  for (let last = 0; stepNumber() > last; tap('ArrowRight')) {
    last = stepNumber();
    if (last > steps) return '';
    const missing = always.filter(selector => !isInView(one(selector)));
    if (!all('#axis text').some(isInView)) missing.push('a time');
    missing.push(...halfHiddenTexts(), ...listsThatLookComplete());
    if (one('#ready li') && !beginsInView(one('#ready li'))) missing.push('the next to run');
    if (!all('.loop .label').some(isInView)) missing.push('a loop');
    for (const marked of ['#source :is(.now, .runs, .adds)', '#states .current', '#paused .current', '#printed li:not([hidden])']) {
      const isOnShow = one(marked)?.closest('section')?.checkVisibility();
      const candidates = marked.startsWith('#printed') ? all(marked).slice(-1) : all(marked);
      if (isOnShow && !candidates.some(it => isInView(it) || beginsInView(it))) missing.push(marked);
    }
    if (document.documentElement.scrollWidth > innerWidth) missing.push('the right edge');
    if (missing.length + scriptErrors.length > 0) return `step ${last}: ${missing} ${scriptErrors}`;
  }
  return one('#forward').hasAttribute('disabled') ? '' : 'the last step';
}

/** @type {(colour: string) => number} As WCAG 2 defines it. */
function luminance(colour) {
  const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map(part => {
    const value = +part / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @returns {number} Of any text on the page against what is behind it. 1 if something fades it. */
function lowestContrast() {
  const texts = all('body *:not(script, title)').filter(it =>
    [...it.childNodes].some(node => node instanceof Text && node.data.trim()));
  return Math.min(...texts.map(text => {
    let behind = text;
    while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)') {
      behind = behind.parentElement ?? document.body;
    }
    const backgrounds = [getComputedStyle(behind).backgroundColor];
    const bar = text.matches('.loop text') && text.parentElement?.querySelector(`.${text.classList[0].slice(3)}`);
    if (bar) backgrounds.push(getComputedStyle(bar).fill);
    if (text.matches('text:has(~ .cursor)') || getComputedStyle(text).opacity !== '1') return 1;

    const ink = luminance(getComputedStyle(text)[text instanceof SVGElement ? 'fill' : 'color']) + 0.05;
    const papers = backgrounds.map(colour => luminance(colour) + 0.05);
    return Math.min(...papers.map(paper => Math.max(ink / paper, paper / ink)));
  }));
}

/** @type {(wanted: string) => Promise<string>} The address follows a moment after the step. */
async function addressOnceItIs(wanted) {
  for (let tries = 0; location.hash !== wanted && tries < 1000; tries += 1) {
    await new Promise(resume => setTimeout(resume, 20));
  }
  return location.hash;
}

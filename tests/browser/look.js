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
  return width > 0 && (target.closest('svg') ?? target).contains(onTop);
}

/** @type {(selector: string) => string} The text of those that are in view, joined by "|". */
const seen = selector => all(selector).filter(isInView).map(it => it.textContent?.trim()).join('|');

/** @param {string} words Steps forward until the sentence has them. */
function stepTo(words) {
  while (!saying('#sentence', words)) {
    if (one('#forward').hasAttribute('disabled')) throw new Error(`no step says ${words}`);
    tap('ArrowRight');
  }
}

/** @returns {string} The first thing that is out of view at some step, or "". */
function firstThingOutOfView() {
  const always = ['#back', '#forward', '#sentence', '#where', '#ending', '#ring', '.current > .label',
                  '#legend li:first-child', '#legend li:last-child', '#waiting-panel h2', '#running-panel h2'];
  for (let last = 0; stepNumber() > last; tap('ArrowRight')) {
    last = stepNumber();
    const missing = always.filter(selector => !isInView(one(selector)));
    if (!all('#axis text').some(isInView)) missing.push('a time');
    if (!all('.loop .label').some(isInView)) missing.push('a loop');
    for (const marked of ['#source :is(.now, .runs, .adds)', '#states .current', '#printed li:not([hidden])']) {
      const isOnShow = one(marked)?.closest('section')?.checkVisibility();
      const candidates = marked.startsWith('#printed') ? all(marked).slice(-1) : all(marked);
      if (isOnShow && !candidates.some(isInView)) missing.push(marked);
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
    if (text.matches('text:has(~ .veil)') || getComputedStyle(text).opacity !== '1') return 1;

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

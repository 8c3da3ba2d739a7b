// The program's source, in colour. It reaches the page only as textContent, so it stays text.
'use strict';

/**
 * @param {string} tag
 * @param {string} [text]
 * @param {string} [className]
 * @returns {HTMLElement}
 */
function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

const TOKEN = new RegExp([
  /(?<comment>\/\/.*|\/\*[^]*?\*\/)/.source,
  /(?<literal>R"(?<tag>\w*)\([^]*?\)\k<tag>"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\b\d[\w.']*)/.source,
  /(?<pause>\bco_await\b)|\w+|\s+|[^]/.source,
].join('|'), 'g');

class Listing {
  /**
   * @param {HTMLElement} list Gets an item for each line.
   * @param {string[]} lines
   */
  constructor(list, lines) {
    /** @type {HTMLElement[]} */
    this.items = lines.map(line => {
      const item = list.appendChild(element('li'));
      item.append(element('code'));
      item.style.setProperty('--indent', `${Math.max(line.search(/\S/), 0)}ch`);
      return item;
    });
    /** @type {number[]} How many more parentheses each line opens than it closes. */
    this.opened = lines.map(() => 0);

    let index = 0;
    for (const {0: text, groups} of lines.join('\n').matchAll(TOKEN)) {
      const look = ['comment', 'literal', 'pause'].find(name => groups?.[name]);
      if (text === '(') this.opened[index] += 1;
      if (text === ')') this.opened[index] -= 1;
      text.split('\n').forEach((part, count) => {
        if (count > 0) index += 1;
        this.items[index].firstElementChild?.append(look ? element('span', part, look) : part);
      });
    }
  }

  /**
   * The first and last line of the call that a compiler places on this line. It may name either.
   * @param {number} line
   * @returns {[number, number]}
   */
  callAt(line) {
    let [first, last] = [line, line];
    let open = this.opened[line - 1] ?? 0;
    if (/\badd</.test(this.items[line - 1]?.textContent ?? '')) open = Math.max(open, 0);
    while (open < 0 && first > 1) open += this.opened[--first - 1];
    while (open > 0 && last < this.items.length) open += this.opened[++last - 1];
    return [first, last];
  }

  /**
   * Gives these lines, and no others, this class. Lines count from 1, so 0 means none.
   * @param {string} className
   * @param {...[number, number]} ranges The first and the last of each.
   */
  mark(className, ...ranges) {
    this.items.forEach((item, index) => {
      item.classList.toggle(className, ranges.some(([first, last]) => first > 0 && index + 1 >= first && index < last));
    });
  }
}

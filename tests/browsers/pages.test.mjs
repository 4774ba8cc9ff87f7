// Every kind of page, in Chromium and in Firefox, from a projector to a phone. SCREENSHOTS=FOLDER keeps a picture of each.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { findChromium, findOnPath } from '../cli/chromium.mjs';
import { startPlay } from '../cli/play-server.mjs';
import { folderWith, ROOT, rondo } from '../cli/rondo.mjs';

const SIZES = [
  [1920, 1080],
  [1366, 768],
  [1024, 768],
  [390, 760],
];
const BROWSERS = {
  chromium: { executablePath: findChromium(), args: ['--no-sandbox', '--disable-background-networking'] },
  firefox: {
    browser: 'firefox',
    executablePath: findOnPath(['firefox-esr', 'firefox']),
    extraPrefsFirefox: { 'network.dns.disabled': true },
  },
};
/** In milliseconds, for a busy machine. */
const PATIENCE = 120_000;
const MARKUP = '</script><img src=x><!--<script>';

const cwd = folderWith({
  'queues.js':
    ['one', 'two', 'three']
      .map((name) => `Promise.resolve().then(() => console.log('microtask number ${name}'));\n`)
      .join('') + "console.log('end');",
  'heap.js':
    "const list = [];\nfor (let n = 0; n < 9; n++) list.push({ n, a: 1, b: 2, c: 3, d: 4 });\nlist[8].d = 'a short value, whole';\nconsole.log('end');",
  'lines.js': "for (let n = 0; n < 2500; n++) console.log('line ' + n);",
  'index.js':
    "const { Worker, isMainThread } = require('worker_threads');\nif (isMainThread) for (const name of 'abc') require('./' + name);\nif (isMainThread) for (let n = 0; n < 4; n++) new Worker(__filename);",
  ...Object.fromEntries([...'abc'].map((name) => [`${name}/index.js`, 'exports.a = 1;'])),
  'twice.js': "queueMicrotask(() => { throw new Error('two'); });\nthrow new Error('one');",
  'markup.js': `for (const name of 'ab') require('fs').stat(name + '<img>', () => console.log(name + '${MARKUP}'));\nprocess.on('exit', () => { throw new Error('${MARKUP}'); });`,
});

function written(command, ...args) {
  const page = path.join(folderWith(), 'page.html');
  rondo([...command, page, ...args], { cwd });
  return pathToFileURL(page).href;
}
const traced = (file) => written(['trace', '-o'], file);
const example = (file) => path.join(ROOT, 'examples', file);
const site = folderWith();
rondo(['play', '--export', site]);
const pages = {
  queues: traced('queues.js'),
  heap: traced('heap.js'),
  lines: traced('lines.js'),
  workers: traced('index.js'),
  map: written(['explore', '--map'], example('stale-cache.js')),
  hosts: written(['compare', '--budget', '60s', '--trace'], example('hosts-differ.js')),
  orders: written(
    ['explore', '--type', '#search', 'pa', '--expect', '#results', 'Paris, Parma', '--trace'],
    example('search-box'),
  ),
  lesson: (name) => pathToFileURL(path.join(site, `${name}.html`)).href,
};

/** Runs in the page: whether each match is wholly to be seen, with no scrolling. */
function areInSight(selector) {
  return [...document.querySelectorAll(selector)].map((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isAt = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
    return (
      left >= 0 &&
      right <= innerWidth &&
      isAt(top + 2) &&
      isAt(bottom - 2) &&
      element.scrollWidth <= element.clientWidth + 1
    );
  });
}

/** Runs in the page. */
function faultsOfLayout() {
  const faults = [];
  const root = document.documentElement;
  if (root.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  if (innerWidth > 860 && root.scrollHeight > innerHeight) faults.push('the page scrolls');
  for (const element of document.body.querySelectorAll('*')) {
    if (!element.checkVisibility()) continue;
    const size = Number.parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
    if (size < 11 && element.firstChild instanceof Text && element.firstChild.data.trim())
      faults.push(`${element.textContent} is ${size} px`);
    if (element.matches('#overview, #why-bar, #top, footer, #queues') && element.scrollWidth > element.clientWidth + 1)
      faults.push(`${element.id} overflows`);
  }
  return faults;
}

for (const [name, options] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser, page, play;
    const errors = [];
    before(async () => {
      assert.ok(options.executablePath, `${name} is not on PATH`);
      [browser, play] = await Promise.all([puppeteer.launch({ ...options, timeout: PATIENCE }), startPlay()]);
      page = await browser.newPage();
      page.setDefaultTimeout(PATIENCE);
      await resize(SIZES[1]);
      page.on('pageerror', (error) => errors.push(error.message));
    });
    after(async () => {
      await Promise.all([browser?.close(), play?.stop()]);
      assert.deepEqual(errors, []);
    });

    const resize = async ([width, height]) => {
      await page.setViewport({ width, height });
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    };
    let loads = 0;
    /** The query makes it a new load, also where only the hash differs. */
    async function open(url, hash = '', ready = '#why:not(:empty), #overview > *') {
      await page.goto(`${url}?${loads++}#${hash}${hash.includes('lang=') ? '' : '&lang=en'}`);
      await page.waitForSelector(ready);
    }
    const texts = (selector) => page.$$eval(selector, (found) => found.map((element) => element.textContent));
    const step = () => page.$eval('#scrub', (scrub) => scrub.valueAsNumber + 1);
    const isPlaying = () => page.$eval('#play', (button) => button.dataset.playing === 'true');
    const until = (selector, text) =>
      page.waitForFunction(
        (selector, text) =>
          [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text)),
        {},
        selector,
        text,
      );
    const clickText = (selector, text) =>
      page.$$eval(
        selector,
        (found, text) => found.find((element) => element.textContent.startsWith(text)).click(),
        text,
      );

    /** `inSight` has selectors, each with the number of its matches. */
    async function checkSizes(title, inSight, onPhone = async () => {}) {
      for (const size of SIZES) {
        await resize(size);
        if (size[0] < 860) await onPhone();
        const where = `${title}-${size[0]}-${name}`;
        if (process.env.SCREENSHOTS) {
          fs.mkdirSync(process.env.SCREENSHOTS, { recursive: true });
          await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${where}.png`) });
        }
        assert.deepEqual(await page.evaluate(faultsOfLayout), [], where);
        for (const [selector, count] of Object.entries(inSight)) {
          assert.deepEqual(
            await page.evaluate(areInSight, selector),
            Array(count).fill(true),
            `${selector} in ${where}`,
          );
        }
      }
      await resize(SIZES[1]);
    }

    test('the source and all of a queue are in sight together', async () => {
      await open(pages.queues, 'step=999');
      await clickText('.output', 'end');
      await checkSizes('queues', { '.line.current': 1, '[data-queue=microtasks] .chip': 3 });
    });

    test('the heap scrolls to what changes, and shows a short value whole', async () => {
      await open(pages.heap, 'step=999');
      await page.click('.output');
      await page.keyboard.press('ArrowLeft');
      assert.deepEqual(await texts('#heap .changed .value'), ['"a short value, whole"']);
      await checkSizes('heap', { '#heap .changed': 1, '#stack header': 1 }, () => page.click('#panes [value=memory]'));
    });

    test('each lane has its label, and each file a name of its own', async () => {
      await open(pages.workers, 'step=999');
      assert.deepEqual(await texts('#file-list option'), [
        `${path.basename(cwd)}/index.js`,
        'a/index.js',
        'b/index.js',
        'c/index.js',
      ]);
      await checkSizes('workers', { '#threads span': 5 });
    });

    test('output can be searched and is all within reach, and a click on it pauses', async () => {
      await open(pages.lines, 'step=999999');
      await page.$eval('#console-earlier', (button) => button.click());
      assert.equal(await page.$$eval('.output', (found) => found.length), 2500);
      await page.keyboard.press('Home');
      await page.click('#play');
      await page.type('#search', 'E 249');
      assert.equal((await texts('.output samp')).length, 11);
      assert.equal(await isPlaying(), true);
      await page.click('.output');
      assert.equal(await isPlaying(), false);
      assert.match((await texts('#why'))[0], /prints line 249$/);
    });

    test('the keys do what the footer says after a click on a button', async () => {
      await open(pages.queues, 'lang=zh-CN');
      assert.match((await texts('#why'))[0], /^脚本最先执行/);
      await page.click('#next');
      await page.keyboard.press('ArrowRight');
      assert.equal(await step(), 3);
      await page.click('#theme');
      const theme = () => page.evaluate(() => document.documentElement.dataset.theme);
      const chosen = await theme();
      await page.keyboard.press('Space');
      assert.deepEqual([await isPlaying(), await theme()], [true, chosen]);
      await page.keyboard.press('Space');
      assert.equal(await isPlaying(), false);
    });

    test('a leaf of the map opens its trace, and Back returns', async () => {
      await open(pages.map);
      assert.match((await texts('.leaf.failed'))[0], /Fails \(race\).*'light' == 'dark'/);
      await checkSizes('map', { '.leaf': 2 });
      await page.click('.leaf.failed');
      assert.deepEqual(await texts('.order'), ['Failing orderexit 1', 'Default orderexit 0']);
      await checkSizes('leaf', { '#why': 1, '#back': 1 });
      await page.evaluate(() => history.back());
      await page.waitForSelector('.leaf', { visible: true });
    });

    test('two orders of a page are in sight with its DOM, and their chips end in what differs', async () => {
      await open(pages.orders);
      assert.deepEqual(await texts('.cell.parting small:first-of-type'), [
        '/suggestions/pa.json',
        '/suggestions/p.json',
      ]);
      await checkSizes('orders', { '.order': 2, '#document-panel h2': 1 }, () => page.click('#panes [value=document]'));
    });

    test('an order that fails twice is one leaf', async () => {
      await open(written(['explore', '--host', 'browser', '--map'], 'twice.js'));
      assert.deepEqual(await texts('.verdict em, .leaf .error'), ['1 fails.', 'Error: one', 'Error: two']);
      assert.equal((await texts('.leaf')).length, 1);
    });

    test('the hosts open where they part, with the rule, and lead to their traces', async () => {
      await open(pages.hosts);
      assert.match((await texts('p.rule'))[0], /part at line 2 .*after each timer/);
      assert.deepEqual(await texts('.parts .printed samp'), ['promise a', 'timer b', 'promise a']);
      await checkSizes('hosts', { 'p.rule': 1, '.parts .printed': 3 });
      await page.click('#entry-node10-2');
      assert.match((await texts('#why'))[0], /^Node 10 runs a whole batch/);
      await page.click('#run-node');
      assert.deepEqual(await texts('#running'), ['microtask']);
    });

    test("a program's text stays text in a map, a comparison and a prediction", async () => {
      for (const url of [
        written(['explore', '--map'], 'markup.js'),
        written(['compare', '--budget', '60s', '--trace'], 'markup.js'),
      ]) {
        await open(url);
        assert.ok((await texts('#overview samp')).includes(`a${MARKUP}`));
        assert.equal(await page.$('img'), null);
      }
      await open(play.address.href, 'lesson=scratch&view=predict');
      await edit(`console.log('a${MARKUP}'); console.log('b');`);
      await until('.slip', `a${MARKUP}`);
      assert.equal(await page.$('#overview img'), null);
    });

    async function edit(source) {
      await page.click('.cm-content');
      await page.keyboard.down('Control');
      await page.keyboard.press('a');
      await page.keyboard.up('Control');
      await page.evaluate((source) => document.execCommand('insertText', false, source), source);
    }

    test('in play an edit shows its trace, which marks the editor, and the other views follow', async () => {
      await open(play.address.href, 'lesson=await&step=14', '.cm-line.current');
      await checkSizes('play', { '.cm-line.current': 1, '#views button': 4 }, () => page.click('#next'));
      await edit("setTimeout(console.log, 0, 'timer'); setImmediate(() => console.log('soon'));");
      await page.click('#host-node');
      await page.waitForSelector('[data-queue=immediates]');
      await page.keyboard.press('End');
      await clickText('.output', 'soon');
      assert.equal((await texts('.cm-line mark')).join(''), "() => console.log('soon')");
      await page.click('#view-map');
      await until('.verdict', '2 outcomes');
      await page.click('#view-compare');
      await until('p.rule', 'setImmediate is not defined');
      await page.click('#view-trace');
      await clickText('#reset', '↺');
      await until('.output', 'serve tea');
    });

    test('in play a syntax error marks its line, and a module stays in the editor', async () => {
      await open(play.address.href, 'lesson=next-tick');
      await edit('1;\nx(;');
      await until('#why', 'SyntaxError');
      assert.deepEqual(await texts('.cm-line.current'), ['x(;']);
      await edit("export {};\nconsole.log('exported');");
      await until('.output', 'exported');
      await page.click('.output');
      assert.deepEqual(await texts('.cm-line.current, #files .tab'), ['next-tick.js', "console.log('exported');"]);
      assert.equal(await page.$eval('#editor', (editor) => editor.hidden), false);
    });

    test('a prediction is told where and why it differs, or that it is legal too', async () => {
      const predict = async (lesson, ...lines) => {
        await open(pages.lesson(lesson), 'view=predict', '#pool');
        for (const line of lines) await clickText('#pool button', line);
        await page.click('#check');
        await page.waitForSelector('#actual');
        return (await texts('.verdict, .explanation')).join(' ');
      };
      assert.match(await predict('phases', 'script', 'file', 'immediate', 'timer'), /That is the order/);
      assert.match(await predict('race', 'showing settings', 'showing home'), /can happen too/);
      const verdict = await predict('microtasks', 'script', 'then 1', 'then 2', 'other', 'timer');
      assert.match(verdict, /differ at line 3.*other comes next.*then 2 is further back in the same queue/);
      await checkSizes('predict', { '.verdict': 1 });
      await page.click('#show-step');
      await until('.frame b', 'other()');
    });

    test('the exported lessons lead on from their list, in Chinese too', async () => {
      await open(pages.lesson('index'), 'lang=zh');
      await checkSizes('contents', { '.card:first-child': 1 });
      await Promise.all([page.waitForNavigation(), page.click('.card:nth-child(11)')]);
      await until('#lesson', '另一个线程');
      await checkSizes('lesson', { '#lesson p': 2 });
      await Promise.all([page.waitForNavigation(), page.click('#nextLesson')]);
      await until('#lesson', '两次读取');
    });
  });
}

// The trace page, in headless Chromium.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { findChromium, launchChromium } from './chromium.mjs';
import { folderWith, ROOT, rondo } from './rondo.mjs';
import { storedTrace, trace } from './trace-model.mjs';

const NO_CHROMIUM = 'no Chromium was found: put chromium or google-chrome on PATH, or name one in CHROMIUM';

describe('the trace page', { skip: !findChromium() && process.env.CI !== 'true' && NO_CHROMIUM }, () => {
  let browser;
  let tour;
  before(async () => {
    assert.ok(findChromium(), NO_CHROMIUM);
    browser = await launchChromium();
    tour = trace(['examples/loops/tour.js']);
  });
  after(() => browser?.close());

  /** Any error, dialog or request fails the test. */
  async function open(context, file, hash = '', options = {}) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 700 }, locale: 'en-US', ...options });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.isNavigationRequest() || faults.push(request.url()));
    context.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(pathToFileURL(file) + hash);
    const texts = (selector) => page.locator(selector).allTextContents();
    const step = async () => Number(await page.inputValue('#scrub')) + 1;
    return { page, texts, step };
  }

  const stepWhere = (isWanted) => tour.steps().findLastIndex(isWanted) + 1;

  test('shows the source, stack, heap, queues, loop and console of the step in its address', async (context) => {
    const { page, texts } = await open(context, tour.page, `#step=${stepWhere(({ kind }) => kind === 'await')}`);
    assert.equal((await texts('#source mark')).join(''), 'await null');
    assert.deepEqual(await texts('.frame:not(.suspended) b'), ['serve()', 'take()', 'tour.js']);
    assert.deepEqual(await texts('.frame.suspended b'), ['serve()']);
    assert.deepEqual(await texts('.object b'), ['Array', 'Object', 'Object']);
    assert.equal(await page.locator('.arrow').count(), await page.locator('.dot').count());
    assert.deepEqual(await texts('#queues [data-queue=ticks] .chip'), ['pay()line 12']);
    assert.deepEqual(await texts('#queues [data-queue=microtasks] .chip'), ['rest of serve()line 4']);
    assert.deepEqual(await texts('#outside [data-queue=timers] time'), ['due 100 ms']);
    assert.deepEqual(await texts('#outside [data-queue=pool] .chip'), ['readFiletour.jsline 20']);
    assert.deepEqual(await texts('.pill.lit'), ['script']);
    assert.deepEqual(await texts('.output samp'), ['open']);
    assert.match(await page.textContent('#why'), /^await suspends serve\(\)/);
  });

  test('works by keyboard alone, and keeps the step in its address', async (context) => {
    const { page, texts, step } = await open(context, tour.page);
    const stepAfter = async (key) => page.keyboard.press(key).then(step);
    assert.equal(await stepAfter('ArrowRight'), 2);
    assert.equal(await stepAfter('ArrowLeft'), 1);
    await page.keyboard.press('Shift+ArrowRight');
    assert.match(await page.textContent('#why'), /^nextTick runs before promises/);
    assert.deepEqual(await texts('.pill.lit'), ['nextTick']);
    assert.equal(await stepAfter('Shift+ArrowLeft'), 1);
    assert.equal(await stepAfter('End'), tour.run.steps.length);
    await page.waitForURL(`**#step=${tour.run.steps.length}`);

    for (let tabs = 0; tabs < 20 && !(await page.locator('.output:focus').count()); tabs++)
      await page.keyboard.press('Tab');
    assert.equal(await stepAfter('Enter'), tour.run.outputs[0].at + 1);
    assert.deepEqual(await texts('.output:focus samp'), ['open']);
    assert.equal(await stepAfter('Home'), 1);
  });

  test('plays to the end, pauses and scrubs', async (context) => {
    const { page, step } = await open(context, tour.page);
    await page.clock.install();
    await page.selectOption('#speed', '4');
    await page.click('#play');
    await page.clock.runFor(1000);
    await page.click('#play');
    const paused = await step();
    assert.ok(paused >= 4);
    await page.clock.runFor(5000);
    assert.equal(await step(), paused);
    await page.locator('#scrub').fill(String(tour.run.steps.length - 3));
    await page.click('#play');
    await page.clock.runFor(2000);
    assert.match(await page.textContent('#why'), /has ended/);
    await page.click('#scrub');
    assert.ok(Math.abs((await step()) - tour.run.steps.length / 2) <= 1);
  });

  test('leads from output to its step, and from a task to the chain that queued it', async (context) => {
    const { page: file } = trace(['examples/loops/after-io.js']);
    const { page, texts } = await open(context, file, '#step=999');
    await page.click('.output:has(samp:text-is("immediate"))');
    assert.deepEqual(await texts('.line.current .gutter'), ['3']);
    await page.click('#outside .chip');
    assert.deepEqual(await texts('#chain .tag'), ['script', 'readFile', 'setTimeout']);
    assert.deepEqual(await texts('.line.pointed .gutter'), ['2']);
    await page.click('.link:has-text("readFile")');
    assert.match(await page.textContent('#why'), /^readFile now waits outside/);
  });

  test("follows the browser's language and theme, and has switches", async (context) => {
    const { page } = await open(context, tour.page, '', { locale: 'zh-CN', colorScheme: 'dark' });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.match(await page.textContent('#why'), /^脚本最先执行/);
    const dark = await background();
    await page.click('#language');
    await page.click('#theme');
    await page.reload();
    assert.match(await page.textContent('#why'), /^The script runs first/);
    assert.notEqual(await background(), dark);
  });

  test('fits a laptop and a projector', async (context) => {
    const { page } = await open(context, tour.page, `#step=${stepWhere(({ kind }) => kind === 'await')}`);
    for (const [width, height] of [
      [1024, 768],
      [1280, 620],
      [1920, 1080],
    ]) {
      await page.setViewportSize({ width, height });
      const overflowing = await page.evaluate(() =>
        [...document.querySelectorAll('html, #why-bar, #queues, #outside, footer')]
          .filter((box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
          .map((box) => box.id || box.localName),
      );
      assert.deepEqual(overflowing, [], `at ${width}×${height}`);
    }
  });

  test("keeps the program's source, values, output and DOM as text", async (context) => {
    const markup = '</script><img src=x onerror=alert(1)><!--<script>{{script}}';
    const cwd = folderWith({
      '<b>.html': '<body><script src="main.js"></script>',
      'main.js': `const markup = '${markup}';\nconsole.log(markup);\ndocument.body.append(markup);\nconsole.log('end');`,
    });
    const { page: file, run } = trace(['<b>.html'], { cwd });
    const { page, texts } = await open(context, file, `#step=${run.outputs[1].at}`);
    assert.deepEqual(await texts('.output samp'), [markup]);
    assert.deepEqual(await texts('.frame .value'), [`"${markup}"`]);
    assert.ok((await page.textContent('#source')).includes(markup));
    assert.deepEqual(await texts('.node.changed'), [markup]);
    assert.equal(await page.locator('img, h1 b').count(), 0);
  });

  test("shows a page's DOM as it changes, and the rendering step", async (context) => {
    const { page: file } = trace(['--click', 'button', 'examples/loops/frame.html']);
    const { page, texts } = await open(context, file, '#step=999');
    assert.deepEqual(await texts('.node:has-text("status")'), ['<p id="status">Saved']);
    await page.click('.output:has-text("frame shows")');
    assert.deepEqual(await texts('.node:has-text("status")'), ['<p id="status">Saving…']);
    assert.deepEqual(await texts('.pill.lit'), ['render']);
  });

  test('shows what has just left the DOM, and rows past the first 400', async (context) => {
    const script = `for (let i = 0; i < 700; i++) list.append(Object.assign(document.createElement('li'), { id: 'i' + i }));
      i3.remove();
      console.log('removed');`;
    const cwd = folderWith({ 'list.html': `<ul id="list"></ul><script>${script}</script>` });
    const { page: file, run } = trace(['list.html'], { cwd });
    const { page, texts } = await open(context, file, `#step=${run.outputs[0].at}`);
    assert.deepEqual(await texts('del.node'), ['<li id="i3">']);
    await page.click('#rows-below');
    assert.deepEqual(await texts('.node:has-text("i699")'), ['<li id="i699">']);
  });

  test('leads from an error to its throw', async (context) => {
    const code =
      "async function fail() {\n await 0;\n throw new Error('boom');\n}\nsetTimeout(async () => { await fail(); });";
    const { page, texts } = await open(context, trace(['-e', code]).page, '#step=999');
    await page.click('.output.error');
    assert.deepEqual(await texts('.line.current .gutter'), ['3']);
    assert.match(await page.textContent('#why'), /^This throws Error: boom/);
  });

  test('keeps in sight the task that two orders have far apart, and says what each is about', async (context) => {
    const code = `let last;
      for (const name of 'abcdefghij') require('fs').stat(name, () => (last = name));
      process.on('exit', () => (process.exitCode = +(last === 'a')));`;
    const cwd = folderWith({ 'main.js': code });
    assert.equal(rondo(['explore', '--trace', 'orders.html', 'main.js'], { cwd }).status, 1);
    const { texts } = await open(context, path.join(cwd, 'orders.html'));
    assert.deepEqual(await texts('.cell.moved .chip'), ['stataline 2', 'stataline 2']);
  });

  test('opens two orders where they part', async (context) => {
    const file = path.join(folderWith(), 'orders.html');
    assert.equal(rondo(['explore', '--trace', file, 'tests/cli/fixtures/trace/race.js']).status, 1);
    const { page, texts } = await open(context, file);
    assert.deepEqual(await texts('.cell.parting b'), ['access', 'stat']);
    assert.match(await page.textContent('.departure'), /waited until/);
    assert.deepEqual(await texts('.chip:has(em) b'), ['stat']);
    await page.keyboard.press('End');
    assert.match(await page.textContent('#why'), /status 1/);
    await page.click('button.order:has-text("Default")');
    await page.keyboard.press('End');
    assert.match(await page.textContent('#why'), /status 0/);
    await page.waitForURL('**order=default');
  });

  test('says when detail drops, and draws only what is in sight of 100,000 tasks', async (context) => {
    const { page: file } = trace(['tests/cli/fixtures/trace/many-tasks.js']);
    const { page, step } = await open(context, file);
    assert.match(await page.textContent('#notice'), /Past 10,000 recorded steps/);
    await page.keyboard.press('End');
    assert.ok((await step()) > 100_000);
    assert.ok((await page.locator('*').count()) < 1000);
  });

  test('reads data that an earlier release wrote, and refuses that of a later one', async (context) => {
    const stored = fs.readFileSync(path.join(ROOT, 'tests/cli/fixtures/trace/format-1.json'), 'utf8');
    const withData = (data) =>
      fs
        .readFileSync(tour.page, 'utf8')
        .replace(/(<script id="trace"[^>]*>).*?(?=<\/script>)/s, (_, tag) => tag + data);
    const later = JSON.stringify({ version: storedTrace(tour.page).version + 1 });
    const folder = folderWith({ 'old.html': withData(stored), 'new.html': withData(later) });
    const old = await open(context, path.join(folder, 'old.html'), '#step=999');
    assert.deepEqual(await old.texts('.output samp'), ['script', 'microtask', 'timer']);
    const { page } = await open(context, path.join(folder, 'new.html'));
    assert.match(await page.textContent('#why'), /newer than this page/);
  });
});

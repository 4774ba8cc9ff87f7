/** Parses the page, and stops at each script. https://html.spec.whatwg.org/multipage/parsing.html#scriptEndTag */
import { unsupported } from '../../base/errors';
import { finishParsing, page } from '../page-state';
import type { Document } from './document';
import type { Element } from './elements/element';
import { type HtmlParser, parserFor } from './markup/html-parser';
import { noteCss } from './style/motion-use';
import { dom } from './tree/native';
import { childText } from './tree/node';
import { document } from './page-document';

const loop = binding('loop');

/** How far a `<meta>` that names the encoding is looked for. */
const PRESCAN_LENGTH = 1024;

/** https://html.spec.whatwg.org/multipage/parsing.html#determining-the-character-encoding */
function decodePage(bytes: Uint8Array): string {
  const { decoderFor, markedEncoding }: typeof import('../scripts/decoding') = require('../scripts/decoding');
  const head = String.fromCharCode(...bytes.subarray(0, PRESCAN_LENGTH)).replace(/<!--.*?-->/gs, '');
  const declared = /<meta[\s/][^>]*?charset\s*=\s*["']?\s*([^\s"';>/]+)/i.exec(head)?.[1];
  const decoder = decoderFor(markedEncoding(bytes), declared?.replace(/^utf-16.*/i, 'utf-8'));
  page.characterSet = decoder.encoding.startsWith('windows-') ? decoder.encoding : decoder.encoding.toUpperCase();
  return decoder.decode(bytes);
}

let parser: HtmlParser | undefined;
/** What the running script has written. Undefined unless the parser is waiting for that script. */
let written: string | undefined;

/** The parser reads it when the script has ended. */
export function writeInto(target: Document, text: string): void {
  if (target !== document || written === undefined)
    throw unsupported('document.write outside a script that the parser runs');
  written += text;
}

export function parsePage(content: Uint8Array | string, name: string): void {
  const source = (typeof content === 'string' ? content : decodePage(content)).replace(/\r\n?/g, '\n');
  noteCss(() => source);
  let script: Element | undefined;
  let searchFrom = 0;
  let linesBefore = 0;

  /** White space that puts an inline script at its place in the file. */
  function indentFor(text: string): string {
    const start = source.indexOf(`>${text}</`, searchFrom) + 1;
    if (start === 0) return '';
    linesBefore += source.slice(searchFrom, start).split('\n').length - 1;
    searchFrom = start;
    return '\n'.repeat(linesBefore) + ' '.repeat(start - source.lastIndexOf('\n', start - 1) - 1);
  }

  function runBlocking(run: () => void): void {
    written = '';
    run();
    if (written) parser?.tokenizer.insertHtmlAtCurrentPos(written);
    written = undefined;
  }

  function readOn(): void {
    parser?.tokenizer.resume();
    goOn();
  }

  function goOn(): void {
    const { prepareParsedScript }: typeof import('./elements/script') = require('./elements/script');
    while (script) {
      const element = script;
      script = undefined;
      loop.checkpoint();
      let isWaiting = false;
      const text = childText(element);
      const resume = (run: () => void) => {
        runBlocking(run);
        // The parser may yield here.
        loop.queueLooseTask('system', 'parser', readOn, true);
      };
      runBlocking(
        () => (isWaiting = prepareParsedScript(element, { name, indent: text ? indentFor(text) : '', resume })),
      );
      if (isWaiting) return;
      parser?.tokenizer.resume();
    }
    parser?.treeAdapter.flush();
    parser = undefined;
    if (dom.selectFirst(document, '[autofocus]'))
      require<typeof import('./interaction/focus')>('./interaction/focus').queueAutofocus();
    if (dom.selectFirst(document, 'meta[http-equiv=content-security-policy i]'))
      loop.write(2, "rondo: the page's Content Security Policy is not applied here, so it blocks nothing.\n");
    finishParsing();
  }

  parser = parserFor(document, (element) => {
    script = element;
    parser?.tokenizer.pause();
  });
  parser.tokenizer.write(source, true);
  goOn();
}

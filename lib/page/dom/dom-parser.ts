import { defineInterface } from '../../web/webidl';
import { createHtmlDocument, type Document, XMLDocument } from './document';
import { documentState } from './tree/facts';
import { buildXml } from './markup/xml';
import { dom, HTML, pageDocument } from './tree/native';

function parseHtml(text: string): Document {
  const document = createHtmlDocument();
  const parser = require<typeof import('./markup/html-parser')>('./markup/html-parser').parserFor(document);
  parser.tokenizer.write(text, true);
  parser.treeAdapter.flush();
  return document;
}

/** @global window */
export class DOMParser {
  parseFromString(text: string, type: string): Document {
    // It comes with the document that owns the contents of templates.
    pageDocument();
    if (type === 'text/html') return parseHtml(`${text}`);
    if (!['text/xml', 'application/xml', 'application/xhtml+xml', 'image/svg+xml'].includes(type)) {
      throw new TypeError(`DOMParser: '${type}' is not a supported type`);
    }
    const document = dom.createDocument(XMLDocument.prototype, true);
    documentState(document).contentType = type;
    try {
      buildXml(document, `${text}`);
    } catch (error) {
      document.replaceChildren();
      document.appendChild(dom.createElement(document, HTML, 'parsererror')).textContent = (error as Error).message;
    }
    return document;
  }
}
defineInterface(DOMParser);

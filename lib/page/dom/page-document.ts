/** The page's own document. Loading this module makes it. */
import { page } from '../page-state';
import { addSkeleton, createHtmlDocument } from './document';
import { dom, quote } from './tree/native';

/** @global window enumerable */
export const document = createHtmlDocument();
dom.setDocuments(document, createHtmlDocument());
page.document = document;

page.findNamed = (name) =>
  dom.getElementById.call(document, name) ??
  (page.elementNames.has(name) ? dom.selectFirst(document, `:is(form, img)[name=${quote(name)}]`) : null) ??
  undefined;

if (!page.hasMarkup) addSkeleton(document);

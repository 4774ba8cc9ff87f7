/** The page's own document. Loading this module makes it. */
import { page } from '../web/page-state';
import { liveSelection, namedItem } from './collections';
import { addSkeleton, createHtmlDocument } from './document';
import { dom } from './native';

/** @global window enumerable */
export const document = createHtmlDocument();
dom.setDocuments(document, createHtmlDocument());
page.document = document;

const NAMED = ':is(embed, form, img, object)[name]';

// Each read of a missing global comes here, so the few elements that a name can stand for are kept in a list.
page.findNamed = (name) =>
  dom.getElementById.call(document, name) ??
  (page.mayHaveNamed ? (namedItem(liveSelection(document, NAMED), name) ?? undefined) : undefined);

if (!page.hasMarkup) addSkeleton(document);

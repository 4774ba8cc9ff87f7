/** The script of a page that `trace`, `explore` or `compare` writes. */
import { followAddress } from './address';
import { byId, show } from './elements';
import { VERSION } from './format';
import { buildTrace, Viewer } from './viewer';
import { words } from './words';

const stored = JSON.parse(byId('trace').textContent ?? '');
if (stored.version > VERSION) {
  followAddress(() => show('why', words().newerFormat(stored.version)));
} else {
  const [viewer, trace] = [new Viewer(), buildTrace(stored)];
  followAddress(() => viewer.show(trace));
}

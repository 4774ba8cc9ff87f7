/** The script of the page that `rondo play` serves. */
import { navigate } from '../address';
import { byId } from '../elements';
import { CodeEditor } from './editor';
import { Play } from './play';
import { playWords } from './words';

new Play(JSON.parse(byId('trace').textContent ?? ''), {
  editor: new CodeEditor(byId('editor')),
  open: (name) => navigate({ lesson: name || undefined, host: undefined, view: undefined }),
  async run(request, signal) {
    try {
      const response = await fetch('run', { method: 'POST', body: JSON.stringify(request), signal });
      return response.ok ? await response.json() : { problem: await response.text() };
    } catch {
      return { problem: playWords().serverGone };
    }
  },
});

/** The script of the pages that `rondo play --export` writes. They have their results already, and no editor. */
import { followAddress, inAddress } from '../address';
import { byId, html, sentence, show } from '../elements';
import { Viewer } from '../viewer';
import { keyOf, type PlayData } from './format';
import { lessonOf } from './lessons';
import { Play } from './play';
import { playWords } from './words';

const data: PlayData = JSON.parse(byId('trace').textContent ?? '');

function pageOf(name: string): string {
  const settings = ['lang', 'theme'].flatMap((key) => (inAddress(key) ? [[key, inAddress(key) as string]] : []));
  return `${name}.html#${new URLSearchParams(settings)}`;
}

function drawContents(): void {
  document.title = `${playWords().contents} · rondo`;
  const card = (name: string, index: number) => {
    const { title, idea } = lessonOf(name);
    return html(
      'a.card',
      { href: pageOf(name) },
      html('b', {}, `${index + 1}. ${title}`),
      html('p', {}, ...sentence(idea)),
    );
  };
  const cards = data.programs.map(({ name }, index) => card(name, index));
  show('overview', html('h2.verdict', {}, playWords().contents), html('div.cards', {}, ...cards));
}

const { results } = data;
if (results) {
  new Play(data, { open: (name) => location.assign(pageOf(name)), run: async (request) => results[keyOf(request)] });
} else {
  const viewer = new Viewer();
  followAddress(() => viewer.showOverview(undefined, drawContents));
}

// Builds, queries and mutates about NODES nodes. Its last line has each phase's milliseconds, and a checksum.
const ROWS = NODES / 5;
const times = {};
let checksum = 0;

function phase(name, work) {
  const start = performance.now();
  work();
  times[name] = performance.now() - start;
}

const list = document.body.appendChild(document.createElement('ul'));

phase('build', () => {
  for (let i = 0; i < ROWS; i++) {
    const row = document.createElement('li');
    row.id = `row-${i}`;
    row.className = i % 2 ? 'row odd' : 'row';
    row.setAttribute('data-group', i % 10);
    row.appendChild(document.createElement('span')).textContent = `Item ${i}`;
    row.appendChild(document.createElement('button')).append('Remove');
    list.appendChild(row);
  }
});

phase('query', () => {
  for (const selector of ['li.odd > span', 'ul [data-group="3"] button', 'li:not(.odd)', 'span + button:last-child']) {
    checksum += document.querySelectorAll(selector).length;
  }
  for (let i = 0; i < ROWS; i++) checksum += document.getElementById(`row-${i}`).firstChild.textContent.length;
  for (const button of document.querySelectorAll('button')) checksum += button.closest('li').id.length;
});

phase('mutate', () => {
  for (const row of document.querySelectorAll('li')) {
    row.classList.toggle('odd');
    row.dataset.seen = 'yes';
    row.style.width = '10px';
    row.firstChild.textContent = 'Changed';
  }
  for (let i = 0; i < 500; i++) list.insertBefore(list.lastChild, list.firstChild);
  checksum += document.querySelectorAll('.odd[data-seen]').length;
});

phase('events', () => {
  list.addEventListener('click', () => checksum++);
  for (const span of document.querySelectorAll('span')) span.dispatchEvent(new Event('click', { bubbles: true }));
});

phase('markup', () => {
  const copy = document.body.appendChild(document.createElement('ul'));
  copy.innerHTML = list.innerHTML;
  checksum += copy.cloneNode(true).querySelectorAll('*').length;
});

phase('clear', () => {
  list.textContent = '';
});

console.log(JSON.stringify({ times, checksum }));

// The page reads fully without this script, which adds copy buttons, filters and sorting.
document.documentElement.classList.add('scripted');

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

function addCopyButton(command) {
  const code = command.querySelector('code');
  const button = create('button', { type: 'button', textContent: 'Copy', ariaLive: 'polite' });
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = 'Selected: press Ctrl+C';
    }
    setTimeout(() => (button.textContent = 'Copy'), 3000);
  });
  command.append(button);
}

/** A link may lead to a folded row, or to a closed finding or YAML. */
function reveal(id) {
  const target = document.getElementById(id);
  if (!target || target.matches('section')) return;
  target.classList.remove('folded');
  const details = target.matches('details') ? target : target.querySelector('details');
  if (details) details.open = true;
}

function scrollGraphToCause() {
  const cause = document.querySelector('.vertex.cause');
  const canvas = cause?.closest('.canvas');
  if (canvas) canvas.scrollLeft = cause.getBoundingClientRect().right - canvas.getBoundingClientRect().right + 24;
}

document.addEventListener('click', ({ target }) => {
  const link = target.closest('a[href^="#"]');
  if (link) reveal(link.getAttribute('href').slice(1));
});

document.addEventListener('DOMContentLoaded', () => {
  document.querySelectorAll('.command').forEach(addCopyButton);
  for (const table of document.querySelectorAll('table[data-rows]')) addTableControls(table);
  scrollGraphToCause();
  reveal(location.hash.slice(1));
});

function addTableControls(table) {
  const [body] = table.tBodies;
  const rows = [...body.rows];
  if (rows.length < 2) return;
  const pageSize = body.querySelectorAll(':scope > :not(.folded)').length;
  const name = `Filter ${table.dataset.rows}`;
  const input = create('input', { type: 'search', placeholder: name, ariaLabel: name });
  const status = create('output');
  const unfold = create('button', { type: 'button', className: 'unfold' });
  let limit = pageSize;

  function show() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    let matches = 0;
    for (const row of rows) {
      const matching = words.every((word) => searchTextOf(row).includes(word));
      if (matching) matches++;
      row.classList.toggle('folded', !matching || matches > limit);
    }
    status.textContent = words.length > 0 ? `${matches} of ${rows.length} match` : `${rows.length} rows`;
    unfold.textContent = `Show all ${matches}`;
    unfold.hidden = matches <= limit;
  }

  input.addEventListener('input', () => {
    limit = pageSize;
    show();
  });
  unfold.addEventListener('click', () => {
    limit = rows.length;
    show();
  });
  for (const header of table.querySelectorAll('th')) {
    addSortButton(header, (compare) => {
      for (const row of rows.sort(compare)) body.append(row);
      show();
    });
  }
  const filter = create('div', { className: 'filter' });
  filter.append(input, status);
  table.before(filter);
  table.after(unfold);
  show();
}

function addSortButton(header, sortRows) {
  const button = create('button', { type: 'button', textContent: header.textContent });
  button.addEventListener('click', () => {
    const sign = header.ariaSort === 'ascending' ? -1 : 1;
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? 'ascending' : 'descending';
    const { compare } = new Intl.Collator('en', { numeric: true });
    const column = header.cellIndex;
    const keyOf = ({ cells }) => cells[column].dataset.order ?? cells[column].textContent;
    sortRows((a, b) => sign * compare(keyOf(a), keyOf(b)));
  });
  header.replaceChildren(button);
}

const searchTexts = new WeakMap();

/** What the row shows, without its YAML: nearly any word occurs somewhere in that. */
function searchTextOf(row) {
  if (!searchTexts.has(row)) {
    const shown = [...row.cells].flatMap((cell) => [...cell.childNodes]).filter((node) => node.nodeName !== 'DETAILS');
    searchTexts.set(row, shown.map((node) => node.textContent.toLowerCase()).join(' '));
  }
  return searchTexts.get(row);
}

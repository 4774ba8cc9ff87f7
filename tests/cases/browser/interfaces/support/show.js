// Prints what each function gives, or the name of what it throws.
function describe(value) {
  if (value instanceof Node) return value.id ? `#${value.id}` : value.nodeName;
  if (typeof value === 'object' && value?.[Symbol.iterator]) return `[${Array.from(value, describe).join(' ')}]`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

function show(checks) {
  for (const [label, check] of Object.entries(checks)) {
    try {
      console.log(`${label}: ${describe(check())}`);
    } catch (error) {
      console.log(`${label} throws ${error.name}`);
    }
  }
}

function make(markup, name = 'div') {
  const element = document.createElement(name);
  element.innerHTML = markup;
  return element;
}

const first = (markup) => make(markup).firstChild;

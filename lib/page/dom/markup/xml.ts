/** XML both ways. */
import { defineInterface } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { CDATA, COMMENT, checkNode, DOCTYPE, dom, domError, FRAGMENT, HTML, INSTRUCTION, TEXT } from '../tree/native';
import { attributesOf, type CharacterData, type DocumentFragment, isElement, type Node } from '../tree/node';

/** Throws if the text is not well-formed. */
export function buildXml(root: Node, text: string, context?: Element): void {
  const { SaxesParser }: typeof import('saxes') = require('saxes');
  const resolvePrefix = (prefix: string) => context?.lookupNamespaceURI(prefix) ?? undefined;
  const parser = new SaxesParser({ xmlns: true, fragment: context !== undefined, resolvePrefix });
  let parent = root;
  const add = (type: number, data: string, name?: string) =>
    void parent.appendChild(dom.createNode(root, type, data, name));
  parser.on('opentag', ({ uri, name, attributes }) => {
    const element = parent.appendChild(dom.createElement(root, uri, name, true));
    for (const each of Object.values(attributes))
      dom.setAttributeIn(element, each.uri, each.local, each.value, each.name);
    Object.assign(dom.stateOf(element), { hasStarted: true });
    parent = element;
  });
  parser.on('closetag', () => (parent = parent.parentNode as Node));
  parser.on('text', (data) => (parent !== root || context) && add(TEXT, data));
  parser.on('cdata', (data) => add(CDATA, data));
  parser.on('comment', (data) => add(COMMENT, data));
  parser.on('doctype', (data) => add(DOCTYPE, '', data.trim().split(/[\s[]/)[0]));
  parser.on('processinginstruction', ({ target, body }) => add(INSTRUCTION, body, target));
  parser.write(text).close();
}

export function parseXmlFragment(context: Element, text: string): DocumentFragment {
  const fragment = dom.createNode<DocumentFragment>(context, FRAGMENT, '');
  try {
    buildXml(fragment, text, context);
  } catch (error) {
    throw domError('SyntaxError', `The markup is not well-formed XML: ${(error as Error).message}`);
  }
  return fragment;
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const withEntities = (text: string, special: RegExp) =>
  text.replace(special, (c) => ENTITIES[c] ?? `&#${c.charCodeAt(0)};`);

/** The namespaces in scope, by prefix. */
type Scope = Record<string, string | undefined>;

function startTag(element: Element, name: string, scope: Scope): string {
  const write = (attribute: string, value: string) => ` ${attribute}="${withEntities(value, /[&<>"\t\n\r]/g)}"`;
  const declare = (prefix: string, namespace: string) =>
    (scope[prefix] ?? '') === namespace || prefix === 'xml'
      ? ''
      : write(prefix ? `xmlns:${prefix}` : 'xmlns', (scope[prefix] = namespace));
  const attributes = attributesOf(element);
  const isDeclaration = (attribute: string) => /^xmlns(:|$)/.test(attribute);
  for (const each of attributes) if (isDeclaration(each.name)) scope[each.name.slice('xmlns:'.length)] = each.value;

  let tag = `<${name}`;
  if (element.prefix || !element.hasAttribute('xmlns'))
    tag += declare(element.prefix ?? '', element.namespaceURI ?? '');
  attributes.forEach(({ name: given, localName, namespace, value }, index) => {
    if (!namespace || isDeclaration(given)) {
      tag += write(given, value);
    } else {
      const prefix = given.slice(0, -localName.length - 1) || `ns${index + 1}`;
      tag += declare(prefix, namespace) + write(`${prefix}:${localName}`, value);
    }
  });
  return tag;
}

const LEAVES: Record<number, (node: CharacterData) => string> = {
  [TEXT]: ({ data }) => withEntities(data, /[&<>]/g),
  [CDATA]: ({ data }) => `<![CDATA[${data}]]>`,
  [COMMENT]: ({ data }) => `<!--${data}-->`,
  [INSTRUCTION]: ({ nodeName, data }) => `<?${nodeName} ${data}?>`,
  [DOCTYPE]: ({ nodeName }) => `<!DOCTYPE ${nodeName}>`,
};

export function serializeXml(root: Node): string {
  let xml = '';
  const todo: (string | [Node, Scope])[] = [[root, Object.create(null)]];
  for (let item = todo.pop(); item; item = todo.pop()) {
    if (typeof item === 'string') {
      xml += item;
      continue;
    }
    let [node, scope] = item;
    if (isElement(node)) {
      const name = node.prefix ? `${node.prefix}:${node.localName}` : node.localName;
      const isHtml = node.namespaceURI === HTML;
      scope = Object.assign(Object.create(null), scope);
      xml += startTag(node, name, scope);
      if (isHtml && name === 'template') node = dom.innerOf(node) as Node;
      const isEmpty =
        !node.firstChild && (!isHtml || !dom.outerMarkup(dom.createElement(node, HTML, name)).includes('</'));
      xml += !isEmpty ? '>' : isHtml ? ' />' : '/>';
      if (!isEmpty) todo.push(`</${name}>`);
    } else {
      xml += LEAVES[node.nodeType]?.(node as CharacterData) ?? '';
    }
    for (let child = node.lastChild; child; child = child.previousSibling) todo.push([child, scope]);
  }
  return xml;
}

/** @global window */
export class XMLSerializer {
  serializeToString(root: Node): string {
    checkNode(root);
    return serializeXml(root);
  }
}
defineInterface(XMLSerializer);

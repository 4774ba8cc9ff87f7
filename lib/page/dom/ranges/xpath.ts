/** https://dom.spec.whatwg.org/#xpath, over the package `xpath`. */
import { parse, XPathResult as Result } from 'xpath';
import { defineInterface } from '../../../web/webidl';
import { checkNode, dom, domError, IN_XML } from '../tree/native';
import type { Node } from '../tree/node';

type Resolver = ((prefix: string) => string | null) | Pick<Node, 'lookupNamespaceURI'> | null;

/** @global window */
export const XPathResult = Result;

/** @global window */
export class XPathEvaluator {
  createExpression(text: string, resolver: Resolver = null) {
    const namespaces = (prefix: string) =>
      typeof resolver === 'function' ? resolver(prefix) : resolver?.lookupNamespaceURI(prefix);
    let expression: ReturnType<typeof parse>;
    try {
      expression = parse(`${text}`);
    } catch {
      throw domError('SyntaxError', `'${text}' is not a valid XPath expression.`);
    }
    return {
      evaluate(node: Node, type = 0): object {
        checkNode(node);
        return new Result(expression.evaluate({ node, namespaces, isHtml: !(dom.flagsOf(node) & IN_XML) }), type);
      },
    };
  }

  createNSResolver(node: Node): Node {
    return node;
  }

  evaluate(text: string, context: Node, resolver: Resolver = null, type = 0): object {
    return this.createExpression(text, resolver).evaluate(context, type);
  }
}
defineInterface(XPathEvaluator);

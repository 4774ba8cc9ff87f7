/** The bases of SVG and MathML elements. They have attributes and styles, but no geometry. */
import { Element } from './element';
import { defineBase } from './html-element';
import { dom } from '../tree/native';

/** An attribute as SVG shows it, with nothing ever animated. */
function animatedString(element: Element, name: string): object {
  return {
    get baseVal() {
      return dom.getAttribute(element, name) ?? '';
    },
    set baseVal(value: string) {
      dom.setAttribute(element, name, value);
    },
    get animVal() {
      return dom.getAttribute(element, name) ?? '';
    },
  };
}

export class SVGElement extends Element {
  get className(): object {
    return animatedString(this, 'class');
  }

  get ownerSVGElement(): Element | null {
    return this.parentElement && dom.closest(this.parentElement, 'svg');
  }
}
defineBase(SVGElement, '');

/** @global window */
export class MathMLElement extends Element {}
defineBase(MathMLElement, '');

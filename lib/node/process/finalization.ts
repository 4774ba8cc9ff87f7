/** `process.finalization`: calls at the end of the program, for objects that are still alive. */
import process = require('../process');
import { invalidArgType } from '../../base/errors';
import { warnOfExperiment } from '../../base/warnings';

type Finalize = (target: object, event: string) => void;

const listeners = new WeakMap<object, [event: string, listener: () => void][]>();
const collected = new FinalizationRegistry<() => void>((forget) => forget());

// Apart from its caller, so that the listener cannot hold the target.
function listen(event: string, reference: WeakRef<object>, finalize: Finalize): () => void {
  const listener = () => {
    const target = reference.deref();
    if (target) finalize(target, event);
  };
  process.once(event, listener);
  collected.register(reference.deref() as object, () => process.off(event, listener));
  return listener;
}

const registrar = (name: string, event: string) => (target: object, finalize: Finalize) => {
  warnOfExperiment(`process.finalization.${name}`);
  if (Object(target) !== target) throw invalidArgType('obj', 'object', target);
  listeners.set(target, [...(listeners.get(target) ?? []), [event, listen(event, new WeakRef(target), finalize)]]);
};

export const finalization = {
  register: registrar('register', 'exit'),
  registerBeforeExit: registrar('registerBeforeExit', 'beforeExit'),
  unregister(target: object): void {
    warnOfExperiment('process.finalization.unregister');
    for (const [event, listener] of listeners.get(target) ?? []) process.off(event, listener);
    listeners.delete(target);
  },
};

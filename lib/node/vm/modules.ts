/** What `--experimental-vm-modules` switches on. */
import { codedError, unsupported } from '../../base/errors';
import { kindOf } from '../../base/inspect/kinds';
import type { Namespace } from '../../loader/es-modules';

export async function namespaceFrom(answer: unknown): Promise<Namespace> {
  const namespace = await answer;
  if (kindOf(namespace) === 'Module') return namespace as Namespace;
  throw codedError(Error, 'ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');
}

export class Module {
  constructor() {
    throw unsupported(`vm.${new.target.name}`);
  }
}
export class SourceTextModule extends Module {}
export class SyntheticModule extends Module {}

/** What a panel is given: the moment to draw, and what its buttons can do. */
import type { Operation, Run } from './model';
import type { Moment } from './moment';

export interface View {
  moment: Moment;
  /** The operation that was clicked last, until the step changes. */
  selected: Operation | undefined;
  go(step: number, run?: Run): void;
  select(operation: Operation): void;
}

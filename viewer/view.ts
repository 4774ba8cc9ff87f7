/** What a panel is given: the moment to draw, and what its buttons can do. */
import type { Job, Run } from './model';
import type { Moment } from './moment';

export interface View {
  moment: Moment;
  /** The job that was clicked last, until the step changes. */
  selected: Job | undefined;
  go(step: number, run?: Run): void;
  select(job: Job): void;
}

/** What a panel is given: the moment to draw, and what its buttons can do. */
import type { Operation, Run, Site, SourceFile } from './model';
import type { Moment } from './moment';

/** In `rondo play`, it stands in for the source of one file. */
export interface Editor {
  isFor(file: SourceFile): boolean;
  /** The user is typing, so it must stay in sight, and keep still. */
  readonly isInUse: boolean;
  /** Marks a statement, and a line that is pointed at. */
  mark(file?: SourceFile, site?: Site, pointedLine?: number): void;
}

export interface View {
  readonly editor?: Editor;
  moment: Moment;
  /** The operation that was clicked last, until the step changes. */
  selected: Operation | undefined;
  /** Both pause. */
  go(step: number, run?: Run): void;
  select(operation: Operation): void;
}

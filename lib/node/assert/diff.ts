/** The shortest edit between two lists: E. Myers, "An O(ND) Difference Algorithm and Its Variations" (1986). */

/** 1 for an item that only the first list has, -1 for one that only the second has, and 0 for one in both. */
export type Change = [change: 1 | 0 | -1, item: string];

/** Past this many edits the lists count as wholly different, since the time grows with its square. */
const MOST_EDITS = 1000;

/** How far along the first list each diagonal has got, after as many edits as the array is long on either side. */
type Frontier = Int32Array;

const reach = (frontier: Frontier, diagonal: number) => frontier[diagonal + (frontier.length >> 1)];

/** Whether the best way onto a diagonal takes an item of the second list, rather than one of the first. */
function comesFromAbove(previous: Frontier, diagonal: number, edits: number): boolean {
  return diagonal === -edits || (diagonal !== edits && reach(previous, diagonal - 1) < reach(previous, diagonal + 1));
}

function retrace(first: ArrayLike<string>, second: ArrayLike<string>, frontiers: Frontier[]): Change[] {
  const changes: Change[] = [];
  let [x, y] = [first.length, second.length];
  for (let edits = frontiers.length; edits >= 0; edits--) {
    const previous = frontiers[edits - 1];
    const isAbove = edits > 0 && comesFromAbove(previous, x - y, edits);
    const runStart = edits === 0 ? 0 : isAbove ? reach(previous, x - y + 1) : reach(previous, x - y - 1) + 1;
    // Of two lines that differ only by a comma, the one with the comma is shown.
    for (; x > runStart; x--, y--)
      changes.push([0, first[x - 1].length < second[y - 1].length ? second[y - 1] : first[x - 1]]);
    if (edits > 0) changes.push(isAbove ? [-1, second[--y]] : [1, first[--x]]);
  }
  return changes.reverse();
}

export function diffItems(
  first: ArrayLike<string>,
  second: ArrayLike<string>,
  same: (a: string, b: string) => boolean,
): Change[] {
  const frontiers: Frontier[] = [];
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const previous = frontiers[edits - 1];
    const frontier = new Int32Array(2 * edits + 1);
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      let x = 0;
      if (edits > 0)
        x = comesFromAbove(previous, diagonal, edits)
          ? reach(previous, diagonal + 1)
          : reach(previous, diagonal - 1) + 1;
      while (x < first.length && x - diagonal < second.length && same(first[x], second[x - diagonal])) x++;
      if (x >= first.length && x - diagonal >= second.length) return retrace(first, second, frontiers);
      frontier[diagonal + edits] = x;
    }
    frontiers.push(frontier);
  }
  return [...Array.from(first, (item): Change => [1, item]), ...Array.from(second, (item): Change => [-1, item])];
}

/** The names of time zones. */
import { remember } from './service';

const icu = binding('icu');

export interface Zone {
  id: string;
  /** For `resolvedOptions`. */
  name: string | undefined;
}

function zoneOf(id: string): Zone {
  const name = icu.canonicalZone(id);
  return { id, name: name === 'Etc/UTC' || name === 'Etc/GMT' || name === 'GMT' ? 'UTC' : name };
}

/** For a setting such as `JST-9`, which only the C library understands. */
function standardOffset(): Zone {
  const minutes = -Math.max(...[0, 6].map((month) => new Date(2025, month).getTimezoneOffset()));
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return { id: `GMT${minutes < 0 ? '-' : '+'}${clock}`, name: undefined };
}

/** It follows `TZ`, which a program may set. */
export const localZone = () =>
  remember(`TZ ${icu.zoneSetting()}`, () => {
    const zone = zoneOf(icu.localZone());
    return zone.name ? zone : standardOffset();
  });

export function findZone(given: string): Zone {
  return remember(`zone ${given}`, () => {
    const [, sign, hours, minutes = '00'] = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/.exec(given) ?? [];
    const offset = `${hours + minutes === '0000' ? '+' : sign}${hours}:${minutes}`;
    if (sign) return { id: `GMT${offset}`, name: offset };
    const id = icu
      .list('zones', '')
      .find((known) => known.length === given.length && known.toLowerCase() === given.toLowerCase());
    if (!id || id === 'Etc/Unknown' || id === 'Factory') throw new RangeError(`Invalid time zone specified: ${given}`);
    const zone = zoneOf(id);
    return zone.name === 'UTC' ? { id: 'UTC', name: 'UTC' } : zone;
  });
}

/** `document.cookie`: a jar that starts empty, and that requests do not send. */
const jar = new Map<string, { value: string; expires: number }>();

export function readCookies(): string {
  const fresh = [...jar].filter(([, { expires }]) => expires > Date.now());
  return fresh.map(([name, { value }]) => (name ? `${name}=${value}` : value)).join('; ');
}

export function writeCookie(text: string): void {
  const [pair, ...settings] = text.split(';').map((part) => {
    const equals = part.indexOf('=');
    return [part.slice(0, Math.max(equals, 0)).trim(), part.slice(equals + 1).trim()];
  });
  const setting = (wanted: string) => settings.findLast(([name]) => name.toLowerCase() === wanted)?.[1] ?? '';
  const times = [Date.now() + Number.parseInt(setting('max-age'), 10) * 1000, Date.parse(setting('expires')), Infinity];
  jar.set(pair[0], { value: pair[1], expires: times.find((time) => !Number.isNaN(time)) as number });
}

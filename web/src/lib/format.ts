import type { Shape, Span } from "../api/types";

const two = (number: number) => String(number).padStart(2, "0");

export function clock(seconds: number, tenths = false): string {
  const count = Math.round(seconds * (tenths ? 10 : 1));
  const whole = tenths ? Math.floor(count / 10) : count;
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const start = hours ? `${hours}:${two(minutes)}` : minutes;
  return `${start}:${two(whole % 60)}${tenths ? `.${count % 10}` : ""}`;
}

/** Seconds from "75", "1:15" or "0:01:15.5"; NaN for anything else. */
export function parseClock(text: string): number {
  if (!/^(\d+:){0,2}\d+(\.\d+)?$/.test(text.trim())) return NaN;
  return text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
}

export const stretch = ({ start, end }: Span, tenths = false) =>
  end > start ? `${clock(start, tenths)}–${clock(end, tenths)}` : clock(start, tenths);

/** Rounded down, so that a score never seems to reach a threshold that it missed. */
export const score = (value: number) => (Math.floor(value * 100 + 1e-6) / 100).toFixed(2);

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${Number((count / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power]}`;
}

export const when = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const baseName = (path: string) => path.split(/[\\/]/).at(-1) || path;

export const titleOf = (named: { label: string | null; reference: string }) =>
  named.label || baseName(named.reference);

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (text: string) => capital(text) + (/[.!?]$/.test(text) ? "" : ".");

export const shapeOf = ({ kind, duration, width, height }: Shape) =>
  [capital(kind), kind !== "image" && clock(duration), width && `${width} × ${height}`]
    .filter(Boolean)
    .join(" · ");

export const percent = (share: number) => `${100 * share}%`;

export const clamp = (value: number, most: number) => Math.min(Math.max(value, 0), most);

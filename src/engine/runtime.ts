import { randomUUID } from 'node:crypto';
import { LONGEST_TIMER_MS } from '../support/longest-timer.js';
import type { Runtime } from './driver.js';

/** Stands for any longer span, which a date might not hold. */
export const CENTURY_MS = 100 * 365 * 24 * 3600 * 1000;

const MOST_TIMES_KEPT = 16;
const spelt = new Map<number, string>();

/** The real clock, random ids and real waits. */
export const systemRuntime: Runtime = {
  now: () => new Date(),
  templateTime: () => new Date(),
  newId: () => randomUUID(),
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, Math.min(ms, LONGEST_TIMER_MS))),
};

export function secondsAfter(time: Date, seconds: number): string {
  return isoTime(time.getTime() + Math.min(seconds * 1000, CENTURY_MS));
}

/** A step notes the same few times over and over, and spelling one out is slow. */
export function isoTime(time: Date | number): string {
  const ms = typeof time === 'number' ? time : time.getTime();
  if (spelt.size > MOST_TIMES_KEPT) spelt.clear();
  const text = spelt.get(ms) ?? new Date(ms).toISOString();
  spelt.set(ms, text);
  return text;
}

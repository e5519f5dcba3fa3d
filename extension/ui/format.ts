// Numbers, sizes and times in the user's language.
import { language } from './i18n';

export function formatNumber(value: number): string {
  return value.toLocaleString(language);
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes >= 1e9 ? ['gigabyte', 1e9] : bytes >= 1e6 ? ['megabyte', 1e6] : ['kilobyte', 1e3];
  const value = bytes / size;
  return value.toLocaleString(language, { style: 'unit', unit, maximumFractionDigits: value < 10 ? 1 : 0 });
}

/** The time of day for today, and the date for any other day. */
export function formatMoment(milliseconds: number): string {
  const moment = new Date(milliseconds);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString(language, today ? { timeStyle: 'short' } : { dateStyle: 'medium' });
}

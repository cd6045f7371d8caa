// Dates and numbers as people read them. A date is a string YYYY-MM-DD, and means the same in every time zone.

export const DAY = 86400; // seconds
const DASH = "–";
const dates = (options) => {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", year: "numeric", ...options });
  return (day) => format.format(new Date(day)).replace(",", "");
};

export const longDate = dates({ weekday: "long", month: "long" });
export const shortDate = dates({ month: "short" });
export const moment = (time) => `${shortDate(time)}, ${new Date(time).toISOString().slice(11, 16)} UTC`;
export const toSeconds = (day) => Date.parse(day) / 1000;
export const toDay = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);
export const isDay = (text) => Number.isFinite(toSeconds(text)) && toDay(toSeconds(text)) === text;
export const readableDates = (text) =>
  text.replace(/\b\d{4}-\d\d-\d\d\b/g, (day) => (isDay(day) ? shortDate(day) : day));

export const fixed = (value, digits) => (value == null ? DASH : value.toFixed(digits).replace("-", "−"));
export const percent = (value, digits = 0) => (value == null ? DASH : `${fixed(value * 100, digits)}%`);
export const whole = (value) => value.toLocaleString("en-GB");
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const threshold = (method) => `${Number((100 * method.variance_threshold).toPrecision(6))}%`;
export const some = (names, most = 5) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

export function signed(value, digits) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) ? (value > 0 ? "+" : "−") + size : size;
}

export const signedPercent = (value, digits = 1) => `${signed(value * 100, digits)}%`;

/** A percentile in words: "lowest 3%", "typical" or "highest 20%". */
export function rank(percentile) {
  const [side, share] = percentile < 50 ? ["lowest", percentile] : ["highest", 100 - percentile];
  return share > 35 ? "typical" : `${side} ${Math.ceil(share)}%`;
}

// Dates and numbers as people read them. A date is a string YYYY-MM-DD, and means the same in every time zone.

const DASH = "–";
const dates = (options) => {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", year: "numeric", ...options });
  return (day) => format.format(new Date(day)).replace(",", "");
};

export const longDate = dates({ weekday: "long", month: "long" });
export const shortDate = dates({ month: "short" });
export const toSeconds = (day) => Date.parse(day) / 1000;
export const toDay = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);

export const fixed = (value, digits) => (value == null ? DASH : value.toFixed(digits).replace("-", "−"));
export const percent = (value, digits = 0) => (value == null ? DASH : `${fixed(value * 100, digits)}%`);
export const whole = (value) => value.toLocaleString("en-GB");
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const reading = (value) => fixed(value, Number.isInteger(value) ? 0 : Math.abs(value) < 1 ? 3 : 1);

export function signed(value, digits) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) ? (value > 0 ? "+" : "−") + size : size;
}

export const signedPercent = (value, digits = 1) => `${signed(value * 100, digits)}%`;

// Requests to the service, with the key if it wants one.

import { $ } from "./dom.js";

const KEY = "marketdim-key";
const PATIENCE = 10; // seconds
export const LONG_PATIENCE = 60; // for answers that are computed on request
let asking = null;

export const hasKey = () => Boolean(sessionStorage.getItem(KEY));

/** The response with its `body`. A refusal is thrown with the service's own sentence and its `status`. */
async function request(path, parameters, { patience = PATIENCE, sent } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    const headers = {
      ...(key && { Authorization: `Bearer ${asBytes(key)}` }),
      ...(sent && { "Content-Type": "application/json" }),
    };
    const options = { headers, ...(sent && { method: "POST", body: JSON.stringify(sent) }) };
    const [response, body] = await fetchWithin(patience, `${path}?${query}`, options);
    if (response.ok) return { headers: response.headers, body };
    if (response.status !== 401)
      throw Object.assign(new Error(await detailOf(response, body)), { status: response.status });
    if (key === sessionStorage.getItem(KEY)) await (asking ??= askForKey(Boolean(key)));
  }
}

async function fetchWithin(seconds, address, options) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), seconds * 1000);
  try {
    const response = await fetch(address, { ...options, signal: controller.signal });
    return [response, await response.blob()];
  } catch {
    throw new Error(
      controller.signal.aborted ? `The service gave no answer in ${seconds} seconds.` : "The service does not answer.",
    );
  } finally {
    clearTimeout(timer);
  }
}

const parse = async (body) => JSON.parse(await body.text());
const detailOf = async (response, body) =>
  (await parse(body).catch(() => null))?.detail ?? `The service answered ${response.status}.`;
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

function askForKey(refused) {
  $("key-note").textContent = refused ? "That key was refused. Try again." : "It is kept until you close this tab.";
  $("key").value = "";
  $("key-dialog").showModal();
  return new Promise((resolve) => {
    $("key-dialog").onclose = () => {
      sessionStorage.setItem(KEY, $("key").value.trim());
      asking = null;
      resolve();
    };
  });
}

export const get = async (path, parameters = {}, options = {}) =>
  parse((await request(`v1/${path}`, parameters, options)).body);
export const post = (path, parameters, sent) => get(path, parameters, { sent, patience: LONG_PATIENCE });

/** `rename` turns the file name that the service suggests into the one to save under. */
export async function download(path, parameters, rename) {
  const { headers, body } = await request(path, parameters, { patience: LONG_PATIENCE });
  const link = document.createElement("a");
  link.download = rename(headers.get("Content-Disposition")?.split('"')[1]);
  link.href = URL.createObjectURL(body);
  link.click();
  URL.revokeObjectURL(link.href);
}

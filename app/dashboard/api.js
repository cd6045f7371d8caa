// Requests to the service, with the key if it wants one.

import { $ } from "./dom.js";

const KEY = "marketdim-key";
let asking = null;

async function request(path, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    $("docs").hidden = Boolean(key); // a link cannot carry the key
    const headers = key ? { Authorization: `Bearer ${asBytes(key)}` } : {};
    const response = await fetch(`v1/${path}?${query}`, { headers }).catch(() => {
      throw new Error("The service does not answer.");
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({ detail: `The service answered ${response.status}.` }));
    if (response.status !== 401) throw new Error(problem.detail);
    if (key === sessionStorage.getItem(KEY)) await (asking ??= askForKey(Boolean(key)));
  }
}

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

export const get = async (path, parameters = {}) => (await request(path, parameters)).json();

export async function download(path, parameters) {
  const response = await request(path, parameters);
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition").split('"')[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

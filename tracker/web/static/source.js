// Where the data comes from: the API, or what a report carries.

import { parameters } from "./address.js";
import { isReport, reportSource } from "./report.js";
import { stored } from "./state.js";

const PATIENCE = 15_000;
const tokens = { read: stored("sessionStorage", "read-token"), write: stored("sessionStorage", "write-token") };

export const tokenFor = (right) => tokens[right] ?? "";

export function keepToken(right, token) {
  tokens[right] = token;
  stored("sessionStorage", `${right}-token`, token);
}

/** A refusal is thrown with its reason and its `status`. */
async function requested(path, query = {}, { token = tokens.read, headers, ...options } = {}) {
  // The page's own address may hold a user name and password, which fetch refuses.
  const url = new URL(`api/${path}?${parameters(query)}`, location.origin + location.pathname);
  // This keeps the browser from asking for a password by itself.
  headers = { ...headers, "x-requested-with": "fetch" };
  if (token) headers.authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE), headers, ...options }).catch(() => {
    throw new Error("The tracker doesn’t answer.");
  });
  if (response.ok) return response;
  const { error = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status });
}

const fetched = async (...request) => (await requested(...request)).json();

function unlessUnknown(error) {
  if (error.status !== 404) throw error;
}

const liveSource = {
  live: true,
  status: () => fetched("status"),
  overview: (stream) => fetched("overview", { stream }).catch(unlessUnknown),
  topic: (stream, id) => fetched(`topics/${id}`, { stream }).catch(unlessUnknown),
  texts: (query) => fetched("texts", query),
  timeline: (query) => fetched("texts/timeline", query),
  breakdown: (query) => fetched("breakdown", query),
  topicsOfTexts: (query) => fetched("archive/topics", query),
  digest: (query) => fetched("digest", query),
  exported: async (query) => (await requested("texts/export", query, { signal: null })).blob(),
  command(command) {
    const body = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(command) };
    return fetched("commands", {}, { ...body, token: tokens.write || tokens.read });
  },
};

export const source = isReport ? reportSource : liveSource;

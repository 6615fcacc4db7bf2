// Where the data comes from: the API, or the blocks that a report carries.

const block = (name) => JSON.parse(document.getElementById(`data-${name}`).textContent);

const reportSource = {
  live: false,
  details: new Map(),
  status: async () => block("status"),
  overview: async (stream) => block(`overview-${block("streams").indexOf(stream)}`),
  async topic(stream, id) {
    if (!this.details.has(stream)) this.details.set(stream, block(`topics-${block("streams").indexOf(stream)}`));
    return this.details.get(stream)[id];
  },
};

async function fetched(path, query = {}) {
  // The page's own address may hold a user name and password, which fetch refuses.
  const url = new URL(`api/${path}?${new URLSearchParams(query)}`, location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(15_000) });
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}

const liveSource = {
  live: true,
  status: () => fetched("status"),
  overview: (stream) => fetched("overview", { stream }),
  topic: (stream, id) => fetched(`topics/${id}`, { stream }),
};

export const source = document.getElementById("data-status") ? reportSource : liveSource;

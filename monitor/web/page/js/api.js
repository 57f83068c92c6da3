const PATIENCE_MS = 20_000;

export class ApiError extends Error {
  name = "ApiError";

  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** `path` with those of `values` that are set as its query. A list repeats its key. */
export function address(path, values = {}) {
  const set = Object.entries(values)
    .flatMap(([key, value]) => [value].flat().map((item) => [key, item]))
    .filter(([, value]) => value != null && value !== "");
  return set.length ? `${path}?${new URLSearchParams(set)}` : path;
}

/** Resolves to the answer's JSON or form data; to null if it has no body. */
export async function call(method, path, query, body) {
  let response;
  let content = null;
  try {
    response = await fetch(address(`api/${path}`, query), {
      method,
      headers: body ? { "Content-Type": "application/json" } : {},
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const type = response.headers.get("Content-Type") ?? "";
    if (response.status !== 204) {
      content = await (type.startsWith("multipart") ? response.formData() : response.json());
    }
  } catch {
    throw new ApiError("The monitor does not answer");
  }
  if (!response.ok) throw new ApiError(content.detail, response.status);
  return content;
}

export const get = (path, query) => call("GET", path, query);

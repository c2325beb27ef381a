export type Params = Record<string, string | number | boolean | undefined>;

const UNREACHABLE = "the server can't be reached";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function url(path: string, params: Params = {}): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `api/v1/${path}${given.length ? `?${query}` : ""}`;
}

function parse<T>(status: number, text: string): T {
  let body;
  try {
    body = JSON.parse(text || "null");
  } catch {
    // A proxy's error page.
    throw new ApiError(status, `the server answered with status ${status}`);
  }
  if (status >= 400) throw new ApiError(status, body?.error?.message ?? `error ${status}`);
  return body;
}

export async function request<T>(address: string, init: RequestInit = {}): Promise<T> {
  const response = await fetch(address, init).catch(() => {
    throw new ApiError(0, UNREACHABLE);
  });
  return parse(response.status, await response.text());
}

export function send<T>(method: "POST" | "PUT" | "DELETE", path: string, body?: unknown) {
  const headers = { "Content-Type": "application/json" };
  return request<T>(url(path), { method, headers, body: JSON.stringify(body) });
}

/** `fetch` can't report how much of an upload has been sent. */
export async function upload<T>(address: string, files: File[], onSent: (share: number) => void) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  const transfer = new XMLHttpRequest();
  transfer.upload.onprogress = (event) => onSent(event.loaded / event.total);
  transfer.open("POST", address);
  await new Promise((resolve) => {
    transfer.onloadend = resolve;
    transfer.send(form);
  });
  if (!transfer.status) throw new ApiError(0, UNREACHABLE);
  return parse<T>(transfer.status, transfer.responseText);
}

// Calls to the console's server, and what it last said of the site.

export const site = { cameras: [], statuses: new Map() };

export async function call(path, body, patience = 30000) {
  const sending = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Seamwatch": "1" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, { ...sending, signal: AbortSignal.timeout(patience) });
  const reply = await response.json();
  if (response.ok) return reply;
  const message = typeof reply.detail === "string" ? reply.detail : response.statusText;
  throw Object.assign(new Error(message), { status: response.status });
}

export const cameraName = (id) => site.cameras.find((camera) => camera.id === id)?.name ?? id;

export const cameraOptions = () => site.cameras.map((camera) => [camera.id, camera.name ?? camera.id]);

const formats = new Map();

/** In the site's time zone, as 2026-03-01 06:00:00. */
export function siteTime(microseconds) {
  const timeZone = site.time_zone;
  if (!formats.has(timeZone)) {
    formats.set(timeZone, new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" }));
  }
  return formats.get(timeZone).format(Number(microseconds) / 1000);
}

"use strict";

const QUIETEST_DB = -90;
const LEVEL_HEIGHT = 80;
const SPEECH_HEIGHT = 16;
const HEIGHT = 100;
const REFRESH_MS = 1000;
const TIMEOUT_MS = 5000;

const summary = document.querySelector("#summary");
const list = document.querySelector("main");
const template = document.querySelector("template").content.firstElementChild;

const faultOf = (stream) =>
  stream.connected ? stream.audio_problem : `Not connected: ${stream.problem || "connecting"}`;

function detailsOf(stream) {
  const latest = stream.connected && stream.history.at(-1);
  return [
    stream.video,
    stream.served_audio ? `${stream.audio || "silence"} → ${stream.served_audio}` : "no audio",
    stream.served_audio && stream.mode,
    latest && `${Math.round(latest[1])} dBFS`,
    `viewers: ${stream.viewers}`,
    `reconnects: ${stream.reconnects}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function draw(section, stream, status) {
  section.classList.toggle("faulty", Boolean(faultOf(stream)));
  section.querySelector("h2").textContent = stream.name;
  section.querySelector(".state").textContent = faultOf(stream) || "Connected";
  section.querySelector(".details").textContent = detailsOf(stream);

  let levels = "";
  let speech = "";
  for (const [time, levelDb, share] of stream.history) {
    const x = time - status.time + status.history_seconds - 1;
    const height = Math.max(1, Math.round(LEVEL_HEIGHT * (1 - levelDb / QUIETEST_DB)));
    levels += `M${x} ${HEIGHT}v${-height}h.85v${height}z`;
    speech += share > 0 ? `M${x} 0v${Math.ceil(SPEECH_HEIGHT * share)}h1V0z` : "";
  }
  const timeline = section.querySelector("svg");
  timeline.setAttribute("viewBox", `0 0 ${status.history_seconds} ${HEIGHT}`);
  timeline.setAttribute("aria-label", `Level and speech of ${stream.name}`);
  timeline.querySelector(".level").setAttribute("d", levels);
  timeline.querySelector(".speech").setAttribute("d", speech);
}

function show(status) {
  while (list.children.length > status.streams.length) {
    list.lastElementChild.remove();
  }
  status.streams.forEach((stream, index) =>
    draw(list.children[index] ?? list.appendChild(template.cloneNode(true)), stream, status),
  );
  const working = status.streams.filter((stream) => !faultOf(stream)).length;
  const time = new Date(1000 * status.time).toLocaleTimeString();
  summary.textContent = `${working} of ${status.streams.length} streams are fine at ${time}`;
  summary.classList.toggle("faulty", working < status.streams.length);
}

async function refresh() {
  try {
    // Without the login that the page's own address may hold, which fetch refuses.
    const address = new URL("status.json", location.origin + location.pathname);
    const response = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    show(await response.json());
  } catch {
    summary.textContent = "The server does not answer; what is shown is old";
    summary.classList.add("faulty");
  }
  setTimeout(refresh, REFRESH_MS);
}

refresh();

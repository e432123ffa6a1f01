// What the page shows around the game: the loading bar, cards, notices and a take's bar. Texts are set only as text.

/**
 * @typedef {object} State
 * @property {number} time
 * @property {number | null} length Set while a take is watched.
 * @property {boolean} isPaused
 * @property {boolean} hasQuit
 * @property {boolean} hasDiverged
 * @property {boolean} isFullscreen
 * @property {number | null} loading
 * @property {string | null} failure Why a save has just failed.
 * @property {{ message: string, calls: string[] } | null} crash
 */

const NOTICE_MILLISECONDS = 8000;

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const scrubber = /** @type {HTMLInputElement} */ (element("scrubber"));
const loading = /** @type {HTMLProgressElement} */ (element("loading"));

let notice = { text: "", until: 0 };

/** Setting the same text again would end the player's selection of it. @type {(id: string, text: string) => void} */
function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** @param {string} text */
export function notify(text) {
  notice = { text, until: performance.now() + NOTICE_MILLISECONDS };
}

/** @param {number | null} fraction */
export function showLoading(fraction) {
  loading.hidden = fraction === null;
  loading.value = fraction ?? 0;
}

/** @type {(title: string, text?: string, buttons?: { take?: boolean, restart?: boolean }) => void} */
export function showCard(title, text = "", { take = false, restart = false } = {}) {
  setText("card-title", title);
  setText("card-text", text);
  element("card-text").hidden = text === "";
  element("card-take").hidden = !take;
  element("card-restart").hidden = !restart;
  element("card").hidden = false;
  showLoading(null);
}

/** @param {State} state */
export function showState({ time, length, isPaused, hasQuit, hasDiverged, loading, failure, crash }) {
  const isLive = length === null;
  const isPlaytest = document.body.dataset.playtest === "true";
  showLoading(loading);
  if (crash) {
    const text = [crash.message, ...crash.calls].join("\n  ");
    showCard("The game has stopped because of an error.", text, { take: isLive, restart: isLive });
  } else if (hasQuit && isLive) {
    showCard("The game has ended.", "", { take: isPlaytest, restart: true });
  } else {
    element("card").hidden = true;
  }

  const text =
    (failure && `Not saved: ${failure}.`) ||
    (performance.now() < notice.until && notice.text) ||
    (hasDiverged && "This take plays differently with this version of Retake.");
  element("notice").hidden = !text;
  setText("notice", text || "");

  element("save-take").hidden = !(isPlaytest && isLive);
  element("fullscreen").hidden = !document.fullscreenEnabled;
  element("bar").hidden = isLive && !(isPaused && !crash && !hasQuit);
  setText("pause", isPaused ? "Play" : "Pause");
  setText("clock", isLive ? clock(time) : `${clock(time)} / ${clock(length)}`);
  scrubber.hidden = isLive;
  scrubber.max = String(length ?? 0);
  if (!scrubber.matches(":active")) scrubber.value = String(time);
}

// Keeps the page in step with `game.fullscreen`. A browser allows full screen only soon after a gesture.

let wanted = false;
let isPending = false;

/** @param {boolean} isOn */
function set(isOn) {
  if (isOn === (document.fullscreenElement !== null) || !document.fullscreenEnabled) return;
  (isOn ? document.documentElement.requestFullscreen() : document.exitFullscreen()).catch(console.warn);
}

export function toggleFullscreen() {
  isPending = false;
  set(document.fullscreenElement === null);
}

/** @param {boolean} isOn The game's setting. */
export function followFullscreen(isOn) {
  isPending ||= isOn !== wanted;
  wanted = isOn;
  if (isPending && (!isOn || navigator.userActivation?.isActive)) {
    isPending = false;
    set(isOn);
  }
}

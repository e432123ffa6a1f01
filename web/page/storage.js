// Keeps saved games and settings in `localStorage`, whose writes succeed or fail at once.

/**
 * Answers a request from `src/web/storage.rs`.
 * @param {{ kind: "list" | "read" | "write" | "remove", key: string, text: string }} request
 * @returns {{ done: unknown } | "full" | "forbidden"}
 */
export function answerStorage({ kind, key, text }) {
  try {
    if (kind === "list") {
      const keys = Object.keys(localStorage).filter((name) => name.startsWith(key));
      return { done: keys.map((name) => name.slice(key.length)) };
    }
    if (kind === "read") return { done: localStorage.getItem(key) };
    if (kind === "write") localStorage.setItem(key, text);
    else localStorage.removeItem(key);
    return { done: null };
  } catch (error) {
    return error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "forbidden";
  }
}

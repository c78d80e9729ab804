// Shows the reader's documents one at a time. The next ones are already here, so a key acts at once.
// Each verdict names its document, and is sent again until the server has taken it.

const SETTLING_MS = 350; // Nobody has read a text by then, so a key was meant for the one before.
const KEYS = { 1: "1", 0: "0", n: "NL", "?": "?", "/": "?", u: "undo" };

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".judge");
  // It is kept outside the element, which Streamlit may replace when it draws the whole page again.
  const sittings = (window.lidwhSittings ??= {});
  const state = (sittings[data.sitting] ??= { events: [], history: [], serial: data.taken });
  state.events = state.events.filter((event) => event.serial > data.taken);

  function waiting() {
    const said = new Map(state.events.map((event) => [event.id, event.word]));
    const listed = data.documents.filter((each) => each.id !== state.undone?.id);
    return [...(state.undone ? [state.undone] : []), ...listed].filter((each) => !said.get(each.id));
  }

  function draw() {
    const documents = waiting();
    // The text on the screen stays there until it is judged, whatever arrives before it.
    const next = state.undone ?? documents.find((x) => x.id === state.shown?.id) ?? documents[0];
    if (next?.id !== state.shown?.id) state.since = performance.now();
    state.shown = next;
    const text = root.querySelector(".sample");
    if (text.textContent !== (next?.text ?? "")) text.textContent = next?.text ?? "";
    text.dir = next?.direction ?? "ltr";
    root.querySelector(".question").textContent = next ? data.question : "";
    for (const button of root.querySelectorAll("button")) {
      button.disabled = button.value === "undo" ? !state.history.length : !next;
    }
  }

  function act(word) {
    if (word === "undo" ? !state.history.length : !state.shown) return;
    if (word !== "undo" && performance.now() - state.since < SETTLING_MS) return;
    const subject = word === "undo" ? state.history.pop() : state.shown;
    if (word !== "undo") state.history.push(subject);
    state.undone = word === "undo" ? subject : undefined;
    state.events.push({ serial: ++state.serial, id: subject.id, word: word === "undo" ? "" : word });
    setStateValue("events", [...state.events]);
    draw();
  }

  function onKey(event) {
    const word = KEYS[event.key.toLowerCase()];
    const isTyping = event.composedPath()[0].matches?.("input, textarea");
    if (!word || event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
    event.preventDefault();
    act(word);
  }

  // A list that was just used would take the keys for a search.
  if (state.visit !== data.visit) document.activeElement?.blur();
  state.visit = data.visit;
  root.onclick = (event) => event.target.closest("button") && act(event.target.closest("button").value);
  document.removeEventListener("keydown", state.onKey, true);
  document.addEventListener("keydown", (state.onKey = onKey), true);
  draw();
  return () => document.removeEventListener("keydown", onKey, true);
}

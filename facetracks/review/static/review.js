// Starts the page, and draws it from its state.
import { $, patch } from "./dom.js";
import { listenToKeys } from "./keyboard.js";
import { drawWith, page, tell } from "./page.js";
import { restorePlace, showAddress, wantedShow } from "./place.js";
import { loadState, poll } from "./saves.js";
import { activity } from "./views/activity.js";
import { checkInspector, checkView } from "./views/check.js";
import { facesView } from "./views/faces.js";
import { historyView } from "./views/history.js";
import { inspector } from "./views/inspector.js";
import { mergeQuestion } from "./views/merging.js";
import { sidebar, toolbar } from "./views/navigation.js";
import { drawVideo } from "./views/video.js";

function draw() {
  patch($("activity"), activity());
  if (!page.view) return;
  const { show, view: { kind } } = page;
  document.title = `${show.name} · facetracks review`;
  document.body.classList.toggle("checking", kind === "check");
  document.body.classList.toggle("busy", page.saves.length > 0);
  showAddress();
  patch($("toolbar"), toolbar());
  patch($("sidebar"), sidebar());
  patch($("view"), ({ check: checkView, history: historyView }[kind] ?? facesView)());
  patch($("inspector"), kind === "check" ? checkInspector() : inspector());
  patch($("merging"), mergeQuestion());
  patch($("names"), show.everybody.map((value) => el("option", { value })));
  drawVideo();
}

drawWith(draw);
listenToKeys();
$("show-keys").onclick = () => $("keys").showModal();
tell("Loading…");
try {
  await loadState(wantedShow());
  restorePlace();
  tell("");
  poll();
} catch (error) {
  tell(error.message, true);
}

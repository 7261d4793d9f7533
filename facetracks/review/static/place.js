// The user's place survives a reload: the view is in the address, and the faces are in the tab's storage.
import { $ } from "./dom.js";
import { relist } from "./lists.js";
import { afterDrawing, page } from "./page.js";
import { openFirstView, openView } from "./selection.js";

const KINDS = ["questions", "check", "history", "character", "person", "others", "not-faces", "step"];

export const wantedShow = () => new URLSearchParams(location.search).get("show") ?? "";

function address() {
  const { kind, value } = page.view, query = page.show.shows.length > 1 ? `?${new URLSearchParams({ show: page.show.name })}` : "";
  return `/${query}#${new URLSearchParams({ [kind]: value ?? "" })}`.replace(/=$/, "");
}

const shownAddress = () => location.pathname + location.search + location.hash;

function openAddressedView() {
  const [[kind, text] = []] = new URLSearchParams(location.hash.slice(1));
  if (KINDS.includes(kind)) openView({ kind, value: kind === "character" ? text : Number(text) || undefined });
  else openFirstView();
  history.replaceState(null, "", address()); // This also takes the secret out of sight.
}

/** For drawing. */
export function showAddress() {
  if (address() !== shownAddress()) history.pushState(null, "", address());
}

function remember() {
  const keys = (tracks) => tracks.map(({ key }) => key), { limit, chosenByUser } = page;
  const faces = { listed: keys(page.listed.slice(0, limit)), chosen: keys(page.chosen) };
  sessionStorage.place = JSON.stringify({ address: address(), top: $("view").scrollTop, limit, chosenByUser, ...faces });
}

export function restorePlace() {
  openAddressedView();
  addEventListener("popstate", openAddressedView);
  addEventListener("pagehide", remember);
  const { address: left, top, limit, chosenByUser, listed, chosen } = JSON.parse(sessionStorage.place ?? "{}");
  if (left !== address()) return;
  const tracks = (keys) => keys.map((key) => page.show.byKey.get(key)).filter(Boolean);
  Object.assign(page, { limit, chosenByUser, listed: tracks(listed), chosen: tracks(chosen) });
  relist();
  afterDrawing(() => { $("view").scrollTop = top; });
}

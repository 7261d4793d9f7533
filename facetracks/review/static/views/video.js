// What the player shows: the face that answers would go to, and a box on every face.
import { wholePerson } from "../actions.js";
import { askedTrack } from "../check.js";
import { introduction } from "../lists.js";
import { page } from "../page.js";
import { expected } from "../pending.js";
import { player } from "../player.js";
import { choose } from "../selection.js";

let followed = null, showsQuestion = false;

const isChecking = () => page.view.kind === "check";

export function rewind(track) {
  const middle = (track.start + track.end) / 2;
  player.seek(track.episode, page.chosen.length ? Math.min(track.start + 0.2, middle) : middle, { stopAt: track.end });
}

function box(episode, index) {
  const { show } = page, present = show.episodes.find(({ edition }) => edition === episode.edition);
  const track = present?.tracks.find((one) => one.index === index) ?? page.chosen.find((one) => one.episode === present && one.index === index);
  if (!track) return null;
  if (showsQuestion) return track.key === askedTrack()?.key && el("div.box.chosen", { style: { "--colour": "#ffd400" } });
  const shown = expected(track), isChosen = page.chosen.includes(track) || track.cluster === wholePerson();
  return el(isChosen ? "button.box.chosen" : "button.box", {
    tabIndex: -1, style: { "--colour": show.colour(shown.cluster ? label(shown) : shown.name) }, onpointerdown: () => choose([track]),
  }, el("span", {}, label(shown)));
}

export function drawVideo() {
  const track = isChecking() ? askedTrack() : wholePerson() ? introduction(wholePerson())?.faces[0] : page.chosen.at(-1);
  const subject = track && (wholePerson() || track.key);
  showsQuestion = isChecking() || (showsQuestion && !track); // Leaving the check must not give its answer away.
  player.paint(box);
  if (track && subject !== followed && !player.isWithin(track)) rewind(track);
  else if (track && subject !== followed) player.stopAt = track.end;
  followed = subject;
  // A split numbers the boxes anew.
  const present = page.show.episodes.find(({ name }) => name === player.episode?.name);
  if (present && present.edition !== player.episode.edition) player.seek(present, player.time, { stopAt: player.stopAt });
}

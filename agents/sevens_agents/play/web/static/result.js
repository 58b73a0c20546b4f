// How a game ended, and what to do next.
import { postToTable } from "./api.js";
import { action, h } from "./dom.js";
import { seatPath, tokenOf } from "./memory.js";

const signed = (value) =>
  (value > 0 ? "+" : "") + String(Number(value.toFixed(3))).replace("-", "−");

function verdict({ result, you, view }) {
  if (result.cut_short) return "The game reached the server's limit of moves";
  const best = Math.max(...result.returns);
  const winners = view.names.filter((_, seat) => result.returns[seat] === best);
  if (winners.length === view.names.length) return "A draw";
  return winners.length === 1 && result.returns[you] === best
    ? "You won"
    : `${winners.join(" and ")} won`;
}

export function resultPanel(id, table) {
  const { result, view, rematch } = table;
  const ranked = [...result.returns.keys()].sort(
    (first, second) => result.returns[second] - result.returns[first],
  );
  const playAgain = action(async () => {
    const next = rematch ?? (await postToTable(id, "rematch")).table;
    location.assign(
      seatPath(next, tokenOf(id), table.seats.some((seat) => seat.person) ? "" : "?watch"),
    );
  });
  const again = !rematch
    ? "Rematch"
    : table.you === null
      ? "Watch the rematch"
      : "Join the rematch";
  return h(
    ".result",
    {},
    h("h2", {}, verdict(table)),
    h(
      "ol",
      { "aria-label": `Returns, in ${result.unit}` },
      ranked.map((seat) =>
        h("li", {}, h("bdi", {}, view.names[seat]), h("b", {}, signed(result.returns[seat]))),
      ),
    ),
    h(
      ".row",
      {},
      (rematch || table.host || table.you !== null) &&
        h("button.primary", { onclick: playAgain }, again),
      h("a.button", { href: `/table/${id}/review` }, "Review"),
      h(
        "a.button",
        { href: `/api/tables/${id}/replay`, download: true, "aria-label": "Download the replay" },
        "Download",
      ),
    ),
  );
}

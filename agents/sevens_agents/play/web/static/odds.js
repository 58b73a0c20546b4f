// An advisor's odds, as bars with their figures.
import { action, h, percent } from "./dom.js";

const MOST_SHOWN = 6;

/** With `play`, each row is a button that makes its move. */
export function oddsList(odds, play = null) {
  const row = ([move, share]) => {
    const element = h(
      play ? "button.odd" : ".odd",
      play ? { onclick: action(() => play(move)) } : {},
      h("span", {}, move),
      h("b", {}, percent(share)),
    );
    element.style.setProperty("--share", `${100 * share}%`);
    return element;
  };
  const rest = odds.slice(MOST_SHOWN);
  const others = () =>
    h("details", {}, h("summary", {}, `${rest.length} more`), h(".odds", {}, rest.map(row)));
  return h(".odds", {}, odds.slice(0, MOST_SHOWN).map(row), rest.length > 0 && others());
}

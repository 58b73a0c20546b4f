// The frame that a table and a review share: a bar, the felt, a dock for controls, and a side.
import { action, fill, h, openDialog, sentence, showPage, withCode } from "./dom.js";
import { Felt } from "./felt.js";
import { paceControl } from "./pace.js";

const home = () =>
  h(
    "a.home",
    { href: "/", "aria-label": "Sevens: all games" },
    h("img", { src: "/static/icon.svg", alt: "" }),
  );

export class Room {
  felt = new Felt();
  caption = h("p.caption");
  controls = h(".controls");
  side = h("aside.side");

  constructor(title, tools) {
    const dock = h("section.dock", { "aria-label": "Controls" }, this.caption, this.controls);
    showPage(
      h("header.bar", {}, home(), h("h1", {}, title), h("nav", {}, paceControl(), tools)),
      h("main.room", {}, h(".play", {}, this.felt.element, dock), this.side),
    );
  }

  say(lines) {
    fill(
      this.caption,
      lines.map(([text, isHeadline]) => h(isHeadline ? "strong" : "span", {}, text)),
    );
  }
}

/** `about` fetches what the server says of these options. */
export function rulesButton({ title, options }, about) {
  const onclick = action(async () => {
    const { rules, meanings } = await about();
    const changed = Object.entries(options).map(([name, value]) => [
      name,
      JSON.stringify(value).replaceAll('"', ""),
    ]);
    const keys = [
      ["1 to 9", "choose a card"],
      ["letters", "as shown on the buttons"],
      ["Tab, Enter", "reach and press anything"],
      ["Esc", "skip to the present"],
      ["← →", "step through a review"],
    ];
    openDialog(
      `Rules of ${title}`,
      h(
        "ul.rules",
        {},
        rules.split(/(?<=\.) (?=[A-Z`])/).map((each) => h("li", {}, withCode(each))),
      ),
      definitions("Moves", Object.entries(meanings)),
      definitions("Options at this table", changed),
      h("p", {}, "A card with a striped foot lies face down: the other seats cannot see it."),
      definitions("Keys", keys),
    );
  });
  return h("button.quiet", { "aria-keyshortcuts": "?", onclick }, "Rules");
}

const definitions = (heading, pairs) =>
  pairs.length > 0 && [
    h("h3", {}, heading),
    h(
      "dl.definitions",
      {},
      pairs.map(([term, text]) => [h("dt", {}, term), h("dd", {}, withCode(text))]),
    ),
  ];

export const showPanel = (title, ...children) =>
  showPage(
    h("header.bar", {}, home(), h("h1", {}, title)),
    h("main.alone", {}, h(".panel", {}, children)),
  );

export const showFailure = (message) =>
  showPanel(
    "Sevens",
    h("p.problem", { role: "alert" }, sentence(message)),
    h("a.button", { href: "/" }, "All games"),
  );

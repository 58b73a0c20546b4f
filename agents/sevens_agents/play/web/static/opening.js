// The two ways into a review: a finished table, and a replay file.
import { get, getFile, upload } from "./api.js";
import { h, progress, sentence } from "./dom.js";
import { showReview } from "./review.js";
import { showPanel } from "./room.js";

const reading = () => showPanel("Review", progress("Reading the replay…"));

export async function showTableReview(id) {
  reading();
  const file = await getFile(`tables/${id}/replay`);
  const [review, { seats, advisor }] = await Promise.all([
    upload("review", file),
    get(`tables/${id}`),
  ]);
  // A seat that has changed hands an odd number of times is being played by an agent.
  const byPerson = ({ seat, turn }) =>
    seats[seat].person && seats[seat].handovers.filter((at) => at <= turn).length % 2 === 0;
  showReview(review, {
    file,
    advisor,
    byPerson,
    back: `/table/${id}`,
    autoplay: location.search === "?play",
  });
}

export async function showUpload() {
  const { replay_bytes: mostBytes } = await get("games");

  async function open(file) {
    if (!file) return;
    if (file.size > mostBytes) {
      return ask(
        `${file.name} is over this server's limit of ${mostBytes.toLocaleString("en")} bytes; \`sevens replay\` reads larger ones`,
      );
    }
    reading();
    try {
      const review = await upload("review", file);
      // A file gives only names, so whoever is not named like an agent counts as a person.
      const byPerson = ({ seat }) => !review.agents.includes(review.players[seat]);
      showReview(review, { file, byPerson, back: "/replay" });
    } catch (error) {
      ask(error.message);
    }
  }

  function ask(problem) {
    const input = h("input", { type: "file", onchange: () => open(input.files[0]) });
    showPanel(
      "Open a replay",
      h("label.drop", {}, h("strong", {}, "Choose a replay file, or drop one here"), input),
      problem && h("p.problem", { role: "alert" }, sentence(problem)),
      h(
        "small",
        {},
        "It can come from a table here, from sevens play --save, or from sevens evaluate --replays. The server does not keep it.",
      ),
    );
  }

  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    open(event.dataTransfer.files[0]);
  });
  ask();
}

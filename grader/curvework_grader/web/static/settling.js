// Forms are sent from here, so that a refusal leaves what was typed on the page.
import { $, ask, report } from "./common.js";

// A held submission is marked in one go, so warn before marks that were only typed are left behind.
let unsaved = false;
$("by-hand")?.addEventListener("input", () => (unsaved = true));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

$("zeros")?.addEventListener("click", () => {
  for (const box of document.querySelectorAll("#by-hand [type=number]")) box.value ||= "0";
  unsaved = true;
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const label = event.submitter.textContent;
  Object.assign(event.submitter, { disabled: true, textContent: "Working…" });
  try {
    await ask(event.target.action, new URLSearchParams(new FormData(event.target)));
    unsaved &&= event.target.id !== "by-hand";
    location.reload();
  } catch (error) {
    report(`Not done. ${error.message}`);
  }
  Object.assign(event.submitter, { disabled: false, textContent: label });
});

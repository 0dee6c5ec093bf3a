// The dialog in which a rubric is edited.
import { $ } from "./common.js";

function addRow(item) {
  const row = $("row").content.firstElementChild.cloneNode(true);
  const [points, text, remove] = row.children;
  row.dataset.id = item?.id ?? crypto.randomUUID().replaceAll("-", "");
  points.value = item?.points ?? 1;
  text.value = item?.text ?? "";
  remove.onclick = () => row.remove();
  $("rows").append(row);
  return text;
}

export function editRubric({ items, keyChanged }, save) {
  $("rows").replaceChildren();
  $("editor-problem").textContent = "";
  $("key-rubric").hidden = !keyChanged;
  (items.length ? items : [null]).forEach(addRow);
  $("add").onclick = () => addRow().focus();
  $("cancel").onclick = () => $("editor").close();
  $("rubric-form").onsubmit = async (event) => {
    event.preventDefault();
    const edited = [...$("rows").children].map(({ dataset, children: [points, text] }) =>
      ({ id: dataset.id, points: points.valueAsNumber, text: text.value }));
    try {
      await save(edited);
      $("editor").close();
    } catch (error) {
      $("editor-problem").textContent = `Not saved. ${error.message}`;
    }
  };
  $("editor").showModal();
}

// Talking to the server, and saying so when that fails.
export const $ = (id) => document.getElementById(id);

export async function ask(address, body) {
  let response;
  try {
    response = await fetch(address, body === undefined ? {} : { method: "POST", body });
  } catch {
    throw new Error("`curvework mark` is not answering. Start it again, and open its new address.");
  }
  if (!response.ok) throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
  return response;
}

export function report(problem) {
  $("problem").textContent = problem;
  $("problem").hidden = !problem;
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

"use strict";
const byId = (id) => document.getElementById(id);
const downloads = document.querySelectorAll("[data-output]");
// The text of the graphs on the page, which downloads match even if the box has been edited.
let shownText = "";

async function request(text, output) {
  const response = await fetch(`api/parse?output=${output}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text }),
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ detail: response.statusText }));
    throw new Error(problem.detail);
  }
  return response;
}

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (byId("parse").disabled) return;
  const text = byId("text").value;
  byId("parse").disabled = true;
  byId("graphs").replaceChildren();
  say("Parsing…");
  try {
    // The server escapes the user's text, and the page's policy forbids inline scripts.
    byId("graphs").innerHTML = await (await request(text, "html")).text();
    shownText = text;
    const count = byId("graphs").children.length;
    say(count ? `${count} sentence${count > 1 ? "s" : ""}` : "There is no text to parse.");
  } catch (error) {
    say(`Could not parse: ${error.message}`, true);
  }
  byId("parse").disabled = false;
  for (const button of downloads) button.disabled = !byId("graphs").children.length;
});

byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});

for (const button of downloads) {
  button.addEventListener("click", async () => {
    try {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await (await request(shownText, button.dataset.output)).blob());
      link.download = `graphs.${button.dataset.output}`;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    } catch (error) {
      say(`Could not download: ${error.message}`, true);
    }
  });
}

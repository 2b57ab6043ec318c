// Forms work without this. It keeps a chosen image between tries, and adds dropping and pasting.
const form = document.querySelector("form");
const result = document.getElementById("result");
const picker = form?.querySelector("input[name=image]");
let latest = 0;

function complain(message) {
  const box = document.createElement("div");
  box.className = "alert alert-danger";
  box.textContent = message;
  result.replaceChildren(box);
}

async function fetchPage() {
  if (picker && picker.files[0]?.size > Number(picker.dataset.limit)) {
    throw new Error(`That image is too big. ${picker.dataset.limits}`);
  }
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => {
    throw new Error("The server does not answer. Check that `skewlab serve` is still running.");
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("result")) throw new Error(`The server refused that (${response.status}).`);
  return page;
}

async function ask(event) {
  event.preventDefault();
  const turn = ++latest;
  result.setAttribute("aria-busy", "true");
  const page = await fetchPage().catch((error) => error);
  if (turn !== latest) return; // a slow answer must not replace a newer one
  if (page instanceof Error) {
    complain(page.message);
  } else {
    for (const part of page.querySelectorAll("#result, [data-follows-result]")) {
      document.getElementById(part.id).replaceChildren(...part.childNodes);
    }
  }
  result.setAttribute("aria-busy", "false");
  // On a phone the answer is below the form.
  if (result.getBoundingClientRect().top > innerHeight * 0.6) result.scrollIntoView();
}

function showImage() {
  const preview = document.getElementById("preview");
  URL.revokeObjectURL(preview.src);
  preview.hidden = !picker.files.length;
  if (preview.hidden) return;
  preview.src = URL.createObjectURL(picker.files[0]);
  form.requestSubmit();
}

function takeImage(event, transfer) {
  document.getElementById("drop").classList.remove("over");
  if (!transfer.files.length) return;
  event.preventDefault();
  const first = new DataTransfer();
  first.items.add(transfer.files[0]);
  picker.files = first.files;
  showImage();
}

form?.addEventListener("submit", ask);
form?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
});
if (picker) {
  const drop = document.getElementById("drop");
  picker.addEventListener("change", showImage);
  // The whole page takes a drop, or a near miss would open the image in place of the app.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", (event) => takeImage(event, event.dataTransfer));
  document.addEventListener("paste", (event) => takeImage(event, event.clipboardData));
}

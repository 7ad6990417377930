// The buttons that download the text, open a file in its place, and start again.
import { banner, byId, confirmed, element } from "./dom.js";

// As the command line reads it: without a byte order mark, and with plain line ends.
async function textOf(file) {
  return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()).replace(/\r\n?/g, "\n");
}

export function download(file, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  element("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// `startFrom` puts a text into the editor, as work on the page's present version.
export function fileButtons(data, saved, startFrom) {
  const save = () => download(data.file, saved.text);

  const reset = async () => {
    if (await confirmed("Go back to the text as it was set? Your changes will be lost, unless you download them first.", "Reset")) startFrom(data.text);
  };

  const open = async (file) => {
    const refuse = (why) => banner("file", `“${file.name}” was not opened: ${why}.`, { OK: () => banner("file") });
    if (file.size > data.most_bytes) return refuse("it is too large to be a proof file");
    const text = await textOf(file).catch(() => null);
    if (text === null || text.includes("\0")) return refuse("it is not UTF-8 text");
    const hasWork = saved.text !== saved.base && saved.text !== text;
    if (!hasWork || (await confirmed(`Replace the text in the editor with “${file.name}”?`, "Replace"))) startFrom(text);
  };

  byId("download").onclick = save;
  byId("reset").onclick = reset;
  byId("open").onclick = () => byId("file").click();
  byId("file").onchange = async ({ target }) => {
    if (target.files.length) await open(target.files[0]);
    target.value = "";
  };
  // The editor would paste a dropped file into the text, and the browser would leave the page for it.
  const onDrag = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") open(event.dataTransfer.files[0]);
  };
  for (const type of ["dragover", "drop"]) addEventListener(type, onDrag, { capture: true });
  addEventListener("keydown", (event) => {
    if (!["s", "S"].includes(event.key) || event.shiftKey || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    save();
  });
}

// The Web Worker: loads Python and the checker, and passes the page's requests on to them.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import temml from "temml";
import { install } from "./install.js";

const POLL_MILLISECONDS = 100;
const folder = new URL(".", import.meta.url).href;
let service, ticket, polled;

// Starts every download at once. Pyodide asks for its own two files later, and gets these.
function download(sizes) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const fromServer = self.fetch.bind(self);
  let received = 0;
  const counting = (chunk, stream) => {
    postMessage({ type: "loading", share: (received += chunk.length) / total });
    stream.enqueue(chunk);
  };
  const start = async (name) => {
    const response = await fromServer(folder + name);
    if (!response.ok) throw new Error(`${name} could not be loaded (${response.status})`);
    const body = response.body.pipeThrough(new TransformStream({ transform: counting }));
    return new Response(name.endsWith(".bin") ? body.pipeThrough(new DecompressionStream("gzip")) : body).arrayBuffer();
  };
  const files = Object.fromEntries(Object.keys(sizes).map((name) => [name.replace(/\.bin$/, ""), start(name)]));
  // The type is set here, since not every host knows that of WebAssembly.
  const headers = { "Content-Type": "application/wasm" };
  // `load` tells of a download that failed. Pyodide would leave the error uncaught.
  const arrived = (name) => new Promise((resolve) => files[name].then(resolve, () => {}));
  self.fetch = async (address) => new Response(await arrived(String(address).slice(folder.length)), { headers });
  return files;
}

// A busy worker gets no messages, and shared memory needs special headers. So a request comes with
// the address of a blob in this browser, which the page revokes when it no longer wants the answer.
function isWanted() {
  if (performance.now() - polled < POLL_MILLISECONDS) return true;
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    polled = performance.now();
    return true;
  } catch {
    return false;
  }
}

function convert(latex, large) {
  const markup = temml.renderToString(latex, { displayMode: large, throwOnError: true, trust: false, wrap: "none" });
  return markup.replace(/^<math[^>]*>/, large ? '<math display="block">' : "<math>");
}

async function load({ sizes }) {
  const files = download(sizes);
  const starting = loadPyodide({ indexURL: folder, createPyodideModule, lockFileContents: { info, packages: {} } });
  // Pyodide waits for ever if a file of its own fails to come.
  const [pyodide] = await Promise.all([starting, ...Object.values(files)]);
  pyodide.registerJsModule("temml", { convert });
  await install(pyodide, (name) => files[name]);
  const record = pyodide.FS.readFile("/checker/library-record.json", { encoding: "utf8" });
  const send = (event) => postMessage(JSON.parse(event));
  service = pyodide.pyimport("proofcheck.site.browser.service").Service(record, send, isWanted);
}

onmessage = async ({ data }) => {
  try {
    if (data.settings) {
      await load(data.settings);
    } else {
      [ticket, polled] = [data.ticket, performance.now()];
      service.answer(JSON.stringify(data.request));
    }
    postMessage({ type: "idle" });
  } catch (error) {
    postMessage({ type: "fault", details: String(error) });
  }
};

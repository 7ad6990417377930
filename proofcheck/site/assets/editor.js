// CodeMirror, set up for proof files.
import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, insertNewlineKeepIndent, isolateHistory } from "@codemirror/commands";
import { bracketMatching, codeFolding, foldEffect } from "@codemirror/language";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { citing, proofLanguage } from "./language.js";
import { goToProblem, margin } from "./margin.js";

export function makeEditor({ parent, text, keywords, offersAt, onUpdate }) {
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      lineNumbers(),
      margin,
      history(),
      bracketMatching(),
      highlightSpecialChars(),
      codeFolding({ placeholderText: "lines for the checker" }),
      proofLanguage(keywords),
      citing(offersAt),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The proof file. Press Escape and then Tab to leave the editor." }),
      EditorView.updateListener.of(onUpdate),
      EditorView.domEventHandlers({ beforeinput: insertLines }),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        indentWithTab,
        { key: "Enter", run: insertNewlineKeepIndent },
        { key: "F8", run: (view) => goToProblem(view, 1), shift: (view) => goToProblem(view, -1) },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
    ],
  });
  foldSeal(view);
  return view;
}

// Dictation can insert several lines at once. Near the end of a long text, CodeMirror 6.44 would
// then drop a line break far above, as it reads them back from the page.
function insertLines({ inputType, data }, view) {
  if (inputType !== "insertText" || !data?.includes("\n")) return false;
  view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.type" });
  return true;
}

function foldSeal(view) {
  const seal = /^(exercise (argue|seal) .*\n)+/m.exec(view.state.doc.toString());
  if (seal) view.dispatch({ effects: foldEffect.of({ from: seal.index, to: seal.index + seal[0].length - 1 }) });
}

// Only the part that differs is replaced, so that the cursor stays. Undo takes it back in one step.
export function replaceText(view, text) {
  const old = view.state.doc.toString();
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start += 1;
  while (start + end < most && old[old.length - 1 - end] === text[text.length - 1 - end]) end += 1;
  const changes = { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
  view.dispatch({ changes, annotations: isolateHistory.of("full") });
  foldSeal(view);
}

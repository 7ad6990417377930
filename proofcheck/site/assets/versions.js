// Offers to bring a text into the page's version, if it was begun on another.
import { banner } from "./dom.js";

// The lines that say which exercise a text is. A student has no reason to change them.
const identity = (text) => (text.match(/^exercise (format|prove|find|seal) .*\S/gm) || []).join("\n");

export class Versions {
  // `update` asks the checker for the merged text, and `reset` starts again.
  constructor(data, saved, { update, reset }) {
    Object.assign(this, { data, saved, update, reset });
  }

  // A file that was downloaded earlier has no `base` here, and is known by its seal.
  isOutdated() {
    const [{ data, saved }, own] = [this, identity(this.saved.text)];
    return saved.base !== data.text || Boolean(data.job.blank && own && own !== identity(data.text));
  }

  offer() {
    if (!this.isOutdated()) return banner("version");
    const marked = this.data.job.blank ? " It is marked against the new version." : "";
    banner("version", `This page has a new version since you began. Your own text is kept.${marked}`, {
      "Bring my work into it": this.update,
      "Start again from it": this.reset,
      "Go on with mine": () => banner("version"),
    });
  }

  // `notes` name what did not simply carry over.
  report(notes) {
    if (notes.length) banner("version", notes.join(" ").replace(/`(.+?)`/g, "“$1”"), { OK: () => this.offer() });
  }
}

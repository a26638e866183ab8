// Takes each search result's snippet from the page's own text. Sphinx's default also reads the theme's
// menus, and shows them whenever a word's stem, such as "entropi", is not spelt out on the page.
(() => {
  const LENGTH = 240; // characters in a snippet
  const LEAD = 80; // of which this many may come before the match
  const NOT_CONTENT = ".onlyprint, .headerlink, .toctree-wrapper, div.math, summary, script, style";

  /** List the texts of a page or of one of its sections, with the prose first and the code last. */
  function passages(html, anchor) {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(NOT_CONTENT).forEach((node) => node.remove());
    const section = page.getElementById(anchor.slice(1)) ?? page.querySelector("article");
    return ["p", "dt, tr", "pre"]
      .flatMap((selector) => [...section.querySelectorAll(selector)])
      .map((node) => node.textContent.replace(/\\[()]/g, "").replace(/\s+/g, " ").trim())
      .filter(Boolean);
  }

  /** Quote the first passage that has the most of the search's words, or else the opening one. */
  function snippet(html, stems, anchor) {
    const words = [...stems].map((stem) => stem.toLowerCase().replace(/(?<=..)[ie]$/, ""));
    const matches = (text) => words.map((word) => text.toLowerCase().indexOf(word)).filter((at) => at >= 0);
    const better = (best, text) => (matches(text).length > matches(best).length ? text : best);
    const texts = passages(html, anchor);
    const text = texts.reduce(better, texts[0] ?? "");
    const match = matches(text).sort((a, b) => a - b)[0] ?? 0;
    const start = match > LEAD ? text.lastIndexOf(" ", match - LEAD) + 1 : 0;
    let quoted = text.slice(start, start + LENGTH);
    if (start + LENGTH < text.length) quoted = `${quoted.replace(/ \S*$/, "")} …`;
    const paragraph = document.createElement("p");
    return Object.assign(paragraph, { className: "context", textContent: (start ? "… " : "") + quoted });
  }

  // A page opened from disk may not read other files, so there the results are titles without snippets.
  if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
  document.addEventListener("DOMContentLoaded", () => {
    if (typeof Search !== "undefined") Search.makeSearchSummary = snippet;
  });
})();

// Gives each line of a listing a hanging indent, so that a line that wraps continues under its own start.
(() => {
  const INDENTATION = /^((?:<[^>]+>)*)( +)/; // the highlighter's tags may come before the spaces

  /** Put one line's HTML in an element that records its indentation. The text stays the same, for copying. */
  function withIndent(line) {
    if (!line) return line;
    const spaces = line.match(INDENTATION)?.[2].length ?? 0;
    const html = line.replace(INDENTATION, '$1<span class="indentation">$2</span>');
    return `<span class="code-line" style="--indent: ${spaces}ch">${html}</span>`;
  }

  document.addEventListener("DOMContentLoaded", () => {
    // The highlighter closes its tags at the end of each line, except around an emphasised line (.hll).
    for (const listing of document.querySelectorAll("article .highlight pre:not(:has(.hll))")) {
      listing.innerHTML = listing.innerHTML.split("\n").map(withIndent).join("\n");
    }
  });
})();

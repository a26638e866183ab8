// Lets tables wrap sensibly. A table that still does not fit scrolls in a frame, with its row labels pinned.
(() => {
  const SENTENCE_LENGTH = 40; // a cell with more characters than this gets a minimum width
  const MAX_LABEL_SHARE = 0.55; // of the frame's width, so that pinned labels leave room for the values
  const INTERVAL = /\[[-+−\d.%]+, [-+−\d.%]+\]/g;

  /** Keep each interval, such as [1.2, 3.4], on one line, and mark the cells that hold sentences. */
  function prepareWrapping(table) {
    const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode;
      text.data = text.data.replace(INTERVAL, (interval) => interval.replace(" ", "\u00a0"));
    }
    for (const cell of table.querySelectorAll("tbody td, tbody th")) {
      cell.classList.toggle("sentence", cell.textContent.trim().length > SENTENCE_LENGTH);
    }
  }

  /** Mark the columns that name the rows, which are pandas' index or else the first, and say where each stops. */
  function markLabels(table, frame) {
    const cells = [...(table.tBodies[0]?.rows[0]?.cells ?? [])];
    const lastLabel = cells.findLast((cell) => cell.tagName === "TH") ?? cells[0];
    if (!lastLabel) return;
    const start = table.getBoundingClientRect().left;
    const end = lastLabel.getBoundingClientRect().right;
    const excess = Math.max(end - start - MAX_LABEL_SHARE * frame.clientWidth, 0);
    const boxes = [...table.querySelectorAll("th, td")].map((cell) => [cell, cell.getBoundingClientRect()]);
    for (const [cell, box] of boxes.filter(([, box]) => box.right < end + 1)) {
      cell.classList.add("row-label");
      cell.classList.toggle("last-row-label", box.right > end - 1);
      cell.style.setProperty("--left", `${box.left - start - excess}px`);
    }
  }

  /** Announce whether the table scrolls, and let the keyboard reach it if it does. */
  function update(table, frame) {
    frame.classList.remove("scrolls"); // unpins the labels, so that they are measured in their own places
    const scrolls = frame.scrollWidth > frame.clientWidth + 1;
    if (scrolls) markLabels(table, frame);
    frame.classList.toggle("scrolls", scrolls);
    const attributes = { tabindex: "0", role: "group", "aria-label": "A table that scrolls sideways" };
    for (const [name, value] of Object.entries(attributes)) {
      if (scrolls) frame.setAttribute(name, value);
      else frame.removeAttribute(name);
    }
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const table of document.querySelectorAll("article table:not(.explorer table, .indextable)")) {
      const frame = Object.assign(document.createElement("div"), { className: "table-frame" });
      table.replaceWith(frame);
      frame.append(table);
      prepareWrapping(table);
      // The sizes change when the phone is turned, a folded cell is opened, or an equation is typeset.
      const observer = new ResizeObserver(() => requestAnimationFrame(() => update(table, frame)));
      for (const element of [frame, table]) observer.observe(element);
    }
  });
})();

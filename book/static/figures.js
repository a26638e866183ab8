// Lets a reader enlarge any figure, by tapping it or with the button under it.
(() => {
  /** Show a large copy of the image in a dialog, where touch or the arrow keys move it and Escape closes it. */
  function enlarge(image) {
    const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
    dialog.setAttribute("aria-label", "The enlarged figure");
    dialog.innerHTML = `
      <form method="dialog">Scroll to see the whole figure. <button>Close</button></form>
      <div tabindex="0" role="group" aria-label="The figure" autofocus><img class="dark-light"></div>`;
    Object.assign(dialog.querySelector("img"), { src: image.src, alt: image.alt });
    // Sphinx takes Escape for itself when the key reaches the document, and the dialog would then stay open.
    dialog.addEventListener("keydown", (event) => event.stopPropagation());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const image of document.querySelectorAll("article img:not(a img, .explorer img)")) {
      const button = document.createElement("button");
      Object.assign(button, { type: "button", className: "enlarge", textContent: "Enlarge the figure" });
      image.after(button);
      image.classList.add("enlargeable");
      for (const target of [image, button]) target.addEventListener("click", () => enlarge(image));
    }
  });
})();

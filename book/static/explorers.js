// Connects the sliders of each interactive figure to its views, which notebooks/ctg_study/explorers prepares.
document.addEventListener("DOMContentLoaded", () => {
  // A node is a string or [tag, attributes, children]. A string is only ever inserted as text.
  function build(node) {
    if (typeof node === "string") return document.createTextNode(node);
    const [tag, attributes, children] = node;
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.map(build));
    return element;
  }

  for (const explorer of document.querySelectorAll(".explorer")) {
    const { positions, views } = JSON.parse(explorer.querySelector("script").textContent);
    const controls = explorer.querySelector(".explorer-controls");

    function show() {
      let index = 0;
      controls.querySelectorAll("input").forEach((slider, number) => {
        const position = positions[number][slider.valueAsNumber];
        slider.setAttribute("aria-valuetext", position);
        slider.closest("label").querySelector("b").textContent = position;
        index = index * positions[number].length + slider.valueAsNumber;
      });
      explorer.querySelector(".explorer-view").replaceChildren(...views[index].map(build));
    }

    controls.addEventListener("input", show);
    show();
    controls.hidden = false;
  }
});

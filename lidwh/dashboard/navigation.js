// Draws the links between the pages, and leaves a plain click to the server.

export default function ({ data, parentElement, setTriggerValue }) {
  const nav = parentElement.querySelector("nav");
  const home = location.pathname.split(data.folder)[0] + data.folder;
  data.titles.forEach((title, place) => {
    // A link is kept, since one that is replaced between press and release gets no click.
    const link = nav.children[place] ?? nav.appendChild(document.createElement("a"));
    if (!link.textContent) link.textContent = title;
    link.href = `${home}/${title.toLowerCase()}?${data.query}`;
    link.ariaCurrent = title === data.current ? "page" : null;
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setTriggerValue("page", title);
    };
  });
}

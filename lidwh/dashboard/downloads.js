// Saves the file that a run of the page has made, once.

export default function ({ data }) {
  const saved = (window.lidwhSaved ??= new Set());
  if (!data?.id || saved.has(data.id)) return;
  saved.add(data.id);
  Object.assign(document.createElement("a"), { href: `download/${data.id}`, download: data.name }).click();
}

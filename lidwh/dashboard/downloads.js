// Saves the file that a run of the page has made, once.

export default function ({ data }) {
  const saved = (window.lidwhSaved ??= new Set());
  if (!data?.id || saved.has(data.id)) return;
  saved.add(data.id);
  const href = URL.createObjectURL(new Blob([data.text]));
  Object.assign(document.createElement("a"), { href, download: data.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

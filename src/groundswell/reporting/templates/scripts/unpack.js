// A long table's file is gzipped in the page. It is saved as plain CSV, which spreadsheets open.

async function unpacked(address) {
  const packed = Uint8Array.from(atob(address.split(",")[1]), (byte) => byte.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": "text/csv" } }).blob();
}

export function unpackOnClick(link) {
  const save = async (event) => {
    event.preventDefault();
    link.href = URL.createObjectURL(await unpacked(link.href));
    link.download = link.download.replace(/\.gz$/, "");
    link.click();
  };
  link.addEventListener("click", save, { once: true });
}

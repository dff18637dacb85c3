// Decoding the log that is embedded in the page: base 64, gzip, and then JSON Lines.

const LONG_INTEGER = /[:,[]-?\d{16,}[,\]}]/;

// As a number, a seed or an id of 64 bits would lose its last digits.
function keepDigits(key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && /^-?\d+$/.test(context?.source) ? BigInt(context.source) : value;
}

export async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(stream).text()).split("\n");
  const records = lines.map((line) =>
    LONG_INTEGER.test(line) ? JSON.parse(line, keepDigits) : JSON.parse(line),
  );
  return { header: records.shift(), records };
}

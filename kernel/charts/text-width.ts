// The kernel has no fonts, so it estimates text in Helvetica's proportions.

const WIDTHS: readonly (readonly [RegExp, number])[] = [
  [/[ijl'|]/, 0.23],
  [/[ ftI.,:;!/\\[\]·]/, 0.28],
  [/[r()"{}*-]/, 0.34],
  [/[cksvxyz]/, 0.5],
  [/[mMW%@…]/, 0.9],
  [/[A-Zw&]/, 0.7],
  [/[\u0020-\u052f]/, 0.57],
];

function characterWidth(character: string): number {
  return WIDTHS.find(([characters]) => characters.test(character))?.[1] ?? 1;
}

export function textWidth(text: string, fontSize: number): number {
  let width = 0;
  for (const character of text) width += characterWidth(character);
  return width * fontSize;
}

/** Breaks a text at spaces, into lines that are no wider than `width` unless one word is. */
export function wrap(text: string, width: number, fontSize: number): string[] {
  const [first, ...rest] = text.split(" ");
  const lines = [first];
  for (const word of rest) {
    const longer = `${lines.at(-1)} ${word}`;
    if (textWidth(longer, fontSize) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** Cuts the middle out of a text that is too wide, since long names tend to differ at their ends. */
export function shorten(text: string, width: number, fontSize: number): string {
  if (textWidth(text, fontSize) <= width) return text;
  const characters = [...text];
  let room = width / fontSize - characterWidth("…");
  let head = "";
  let tail = "";
  for (let turn = 0; ; turn++) {
    const fromEnd = turn % 3 === 2;
    const character = (fromEnd ? characters.pop() : characters.shift()) ?? "";
    room -= characterWidth(character);
    if (room < 0) return `${head}…${tail}`;
    if (fromEnd) tail = character + tail;
    else head += character;
  }
}

// Reads a lesson: Markdown, in which some fenced blocks are directives to the page.

import MarkdownIt from "markdown-it";

export type Part = { Prose: string } | { Example: object } | { Ask: object } | { Fact: object };

// Raw HTML stays text, and a lesson cannot make the page fetch a picture from elsewhere.
const markdown = new MarkdownIt({ html: false }).disable("image");

/** Lines of `key: value`. An indented line carries on the one before it. */
function fields(block: string): Record<string, string> {
  const lines = block.replace(/\n[ \t]+/g, " ").split("\n");
  const pairs = lines.map((line) => /^(\w+):\s*(.*)$/.exec(line)).filter((pair) => pair !== null);
  return Object.fromEntries(pairs.map(([, key, value]) => [key, value]));
}

function directive(name: string, block: string): Part | undefined {
  if (name === "example") return { Example: fields(block) };
  const { probe: subject, after, flags, ...rest } = fields(block);
  const probing = { ...rest, probe: { subject, after, flags } };
  if (name === "ask") return { Ask: probing };
  if (name === "fact") return { Fact: probing };
  return undefined;
}

export function readLesson(text: string): Part[] {
  const parts: Part[] = [];
  const tokens = markdown.parse(text, {});
  let start = 0;
  const endProse = (end: number) => {
    if (end > start) parts.push({ Prose: markdown.renderer.render(tokens.slice(start, end), markdown.options, {}) });
    start = end + 1;
  };
  tokens.forEach((token, index) => {
    // The page has the one first-level heading.
    if (/^h[1-5]$/.test(token.tag)) token.tag = `h${Number(token.tag[1]) + 1}`;
    const part = token.type === "fence" && token.level === 0 && directive(token.info.trim(), token.content);
    if (!part) return;
    endProse(index);
    parts.push(part);
  });
  endProse(tokens.length);
  return parts;
}

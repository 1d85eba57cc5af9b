/** Secondary text, in JupyterLab's theme where there is one. */
export const MUTED_STYLE = "color:var(--jp-content-font-color2,#656d76)";
export const WARNING_COLOR = "var(--jp-warn-color0,#b84a00)";

/** Text as it must be written in an element or a quoted attribute. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The same for the text of an output. JupyterLab typesets what lies between dollar signs, unless an element parts them. */
export function escapeOutput(text: string): string {
  return escapeHtml(text).replaceAll("$", "<span>$</span>");
}

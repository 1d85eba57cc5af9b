/** Hides the user, password and query of each URL in some text. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s,:/]*:[^\s,]*@/g, "***@").replace(/(?<=\bhttps?:\/\/[^\s?]*\?)[^\s,]+/g, "***");
}

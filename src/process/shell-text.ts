/** Text as one word of a POSIX shell. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Lines that set these variables in a POSIX shell. It has no way to set one with an odd name. */
export const shellExports = (variables: Record<string, string>): string =>
  Object.entries(variables)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellWord(value)}\n`)
    .join('');

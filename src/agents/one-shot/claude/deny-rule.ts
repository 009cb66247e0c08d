/** Keeps the file tools from reading or editing a path. It is a gitignore pattern, with `C:\x` written as `/c/x`. */
export function denyRule(path: string, platform: NodeJS.Platform = process.platform): string {
  const slashed =
    platform === 'win32' ? path.replaceAll('\\', '/').replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`) : path;
  return `Read(/${slashed.replace(/[\\*?[\]()]/g, '\\$&')})`;
}

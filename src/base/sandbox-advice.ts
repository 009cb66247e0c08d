export const SANDBOX_INSTALL_ADVICE =
  'On Linux or WSL2, install bubblewrap and socat (apt install bubblewrap socat) and allow user namespaces.';

const SCANNED_CHARS = 20_000;

/** How each refusal reads in a command's output, and the setting that lifts it. */
const DENIALS = [
  {
    sign: /listen EPERM: operation not permitted \S*[/.]\S*[a-z]\S*|(?:listen|dial) unix .{1,200}not permitted|(?:AF_UNIX|socket\.py|UnixListener)[\s\S]{0,400}Operation not permitted/,
    stopped: 'a Unix socket, since those are off',
    setting: 'sockets = true',
  },
  {
    sign: /blocked by network allowlist|deny network-outbound \S+|Network access to \S{1,100} was blocked|CONNECT tunnel failed, response 403|getaddrinfo EAI_AGAIN \S+|Could not resolve host: \S+/,
    stopped: 'a connection',
    setting: 'the host in domains',
  },
  {
    sign: /(?<=^|\n)[^\n]{0,200}: [Rr]ead-only file system[^\n]{0,100}|\[Errno 30\] Read-only file system[^\n]{0,100}/,
    stopped: 'a write',
    setting: 'the folder in write',
  },
];

/** Reads the output of commands that ran in a sandbox, and warns of what that seems to have stopped, once for each kind. */
export function watchDenials(): (output: string) => string[] {
  const unseen = new Set(DENIALS);
  return (output) =>
    [...unseen].flatMap((denial) => {
      const found = denial.sign.exec(output.slice(-SCANNED_CHARS))?.[0];
      if (!found) return [];
      unseen.delete(denial);
      const quoted = found.slice(found.lastIndexOf('\n') + 1).trim();
      return `The sandbox stopped ${denial.stopped}. To allow it, the user puts ${denial.setting} under [sandbox] in .ccg.toml, and runs ccg-mcp trust. The command said: ${quoted}`;
    });
}

import type { Environment } from '../../process/windows';
import { TOOLCHAINS } from '../toolchains';
import type { FolderSite, Variables } from '../toolchains/toolchain';

/** Logins, certificates and caches. They are not the code under test, and a folder has no copy of them. */
const STAYING =
  /^(?:HOME|USERPROFILE|TMPDIR|GOPATH|OLDPWD|_)$|^(?:CCG|XDG|CODEX|GEMINI|GOOGLE|SSH)_|_HOME$|CACHE|CERT|_CA_/i;

/** What must differ from `site.env`, so that commands in a task's folder meet that and not the user's checkout. */
export function folderVariables(site: FolderSite): Variables {
  const moved = Object.entries(site.env).flatMap(([name, value = '']) => {
    const wanted = STAYING.test(name) ? value : site.relocation.text(value);
    return wanted === value ? [] : [[name, wanted] as const];
  });
  const env: Environment = { ...site.env, ...Object.fromEntries(moved) };
  const own = TOOLCHAINS.flatMap((toolchain) => Object.entries(toolchain.folderVariables?.({ ...site, env }) ?? {}));
  const all = Object.fromEntries([...moved, ...own]);
  return 'PWD' in all ? { ...all, PWD: site.cwd } : all;
}

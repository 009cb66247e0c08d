import { win32 } from 'node:path';

export type Environment = Record<string, string | undefined>;

export interface Command {
  file: string;
  args: string[];
}

/** The name under which `env` holds a variable. Windows ignores case, and usually spells it `Path`. */
export function variableName(env: Environment, name: string, platform: NodeJS.Platform): string {
  return (platform === 'win32' && Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase())) || name;
}

/** npm also puts a `sh` script with the bare name beside each shim, which Windows cannot run. */
export function windowsFileNames(name: string): string[] {
  return /\.(exe|com|cmd|bat|[cm]?js)$/i.test(name) ? [name] : ['.exe', '.cmd', '.bat'].map((ending) => name + ending);
}

/**
 * The program that an npm, pnpm or yarn `.cmd` shim starts. Running that directly keeps `cmd.exe` away from the
 * arguments: it cuts them at a newline and expands `%NAME%`.
 */
export function shimTarget(shimPath: string, shimText: string): string | undefined {
  const target = /"%(?:~dp0|dp0%)\\?([^"%]+\.(?:[cm]?js|exe))"\s+%\*/i.exec(shimText)?.[1];
  return target && win32.join(win32.dirname(shimPath), target);
}

/** By full path, because Windows looks in the current folder first. */
export function taskkillCommand(pid: number, env: Environment): Command {
  const systemRoot = env[variableName(env, 'SystemRoot', 'win32')] ?? 'C:\\Windows';
  return { file: win32.join(systemRoot, 'System32', 'taskkill.exe'), args: ['/PID', String(pid), '/T', '/F'] };
}

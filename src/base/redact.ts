import { stripVTControlCharacters } from 'node:util';

/** Shorter values are words such as "true" or "none", and hiding them would garble answers. */
const MIN_SECRET_LENGTH = 8;
const SECRET_NAME = /(?:^|_)(?:(?:API|ACCESS|SECRET|PRIVATE)?KEY|TOKEN|SECRET|PASSWORD|PASSWD|HEADERS)$/i;

/** Under these names stand `postgres` and `my-project` as often as secrets. */
const LOOSE_NAME = /(?:PASSWORD|PASSWD|(?<!API|ACCESS|SECRET|PRIVATE)_KEY)$/i;
const EVERYDAY_WORDS = /^(?=.{0,15}$)[a-z]+(?:[-_][a-z]+)?$/;

export type Redact = (text: string) => string;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** Hides these secrets, also where they stand JSON-escaped, or with colour codes inside them. */
export function redactorFor(plain: string[]): Redact {
  const secrets = plain
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  const hide: Redact = (text) => longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, '[redacted]'), text);
  return (text) => {
    const hidden = hide(text);
    if (!hidden.includes('\x1b')) return hidden;
    const plainText = stripVTControlCharacters(hidden);
    return longestFirst.some((secret) => plainText.includes(secret)) ? hide(plainText) : hidden;
  };
}

/** JSON with every string redacted. Redacting the finished text could cut through an escape or a number. */
export function redactedJson(value: unknown, redact: Redact): string {
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'string' ? redact(item) : item));
}

export function secretValues(env: Record<string, string | undefined>): string[] {
  const isSecret = (name: string, value: string): boolean =>
    isSecretName(name) && !(LOOSE_NAME.test(name) && EVERYDAY_WORDS.test(value));
  return Object.entries(env).flatMap(([name, value]) => (value && isSecret(name, value) ? [value] : []));
}

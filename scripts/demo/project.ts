export const VERIFY = 'node --test';

export const FILES = {
  'README.md': '# slug\n\nTurns titles into URL slugs.\n',
  'src/slug.js': "exports.slug = (title) => {\n  throw new Error('Not written yet');\n};\n",
  'slug.test.js': `const { equal } = require('node:assert');
const { slug } = require('./src/slug');

require('node:test')('joins words', () => equal(slug('Hello World'), 'hello-world'));
`,
};

export const FIRST_TRY = "exports.slug = (title) => {\n  return title.toLowerCase().replace(/[^a-z0-9]+/g, '-');\n};\n";

export const SECOND_TRY = `exports.slug = (title) => {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join('-');
};
`;

/** A shell command that writes a file. */
export const put = (path: string, content: string): string => `cat > ${path} <<'EOF'\n${content}EOF`;

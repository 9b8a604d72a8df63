import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import sfPlugin from 'eslint-plugin-sf-plugin';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** A folder of `src` imports only from those before it. docs/architecture.md says what each is for. */
const LAYERS = [
  ['model'],
  ['plan', 'source', 'salesforce', 'store', 'schedule'],
  ['mapping', 'transport'],
  ['rows', 'locks'],
  ['run'],
  ['results', 'analysis', 'draft', 'export', 'masking', 'migration', 'dataset', 'import', 'diff', 'verify', 'undo'],
  ['api', 'index.ts'],
  ['output', 'cli', 'commands', 'hooks'],
].flat();

const unlisted = readdirSync(new URL('src', import.meta.url)).filter(
  (name) => ![...LAYERS, 'simulator'].includes(name),
);
if (unlisted.length > 0) throw new Error(`These have no place in LAYERS: ${unlisted.join(', ')}`);

const zones = [
  ...LAYERS.map((name, place) => ({
    target: `./src/${name}`,
    from: './src',
    // One mistake must not be able to sit on both sides of a test, so only its command knows the simulator.
    except: [...LAYERS.slice(0, place + 1), ...(name === 'commands' ? ['simulator'] : [])].map((each) => `./${each}`),
  })),
  { target: './src/simulator', from: './src', except: ['./simulator'] },
];

export default defineConfig(
  { ignores: ['lib', 'tmp', 'test_session_*', 'coverage'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['test/**/*.ts'],
    extends: [tseslint.configs.recommended],
    languageOptions: { globals: globals.mocha },
  },
  {
    files: ['**/*.ts'],
    ignores: ['test/**'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/commands/**/*.ts'],
    extends: [sfPlugin.configs.recommended],
    // Commands extend SfCommand through BulkloadCommand, which adds no flags.
    rules: { 'sf-plugin/only-extend-SfCommand': 'off', 'sf-plugin/spread-base-flags': 'off' },
  },
  {
    files: ['src/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones }],
      'import-x/no-duplicates': ['error', { 'prefer-inline': true }],
      'import-x/order': [
        'error',
        { groups: ['builtin', 'external', 'parent', 'sibling'], alphabetize: { order: 'asc', caseInsensitive: true } },
      ],
    },
  },
);

import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import sfPlugin from 'eslint-plugin-sf-plugin';
import globals from 'globals';
import tseslint from 'typescript-eslint';

export default defineConfig(
  { ignores: ['lib', 'tmp', 'test_session_*'] },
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
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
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
      // One mistake must not be able to sit on both sides of a test.
      'import-x/no-restricted-paths': [
        'error',
        {
          zones: [
            { target: './src/simulator', from: './src', except: ['./simulator'] },
            { target: './src/!(simulator|commands)/**', from: './src/simulator' },
          ],
        },
      ],
    },
  },
);

// Apart from the schema, so that a command can offer them without loading it.
export const OPERATIONS = ['insert', 'upsert', 'update', 'delete', 'hardDelete'] as const;
export const BULK_APIS = ['bulk1', 'bulk2'] as const;
export const APIS = [...BULK_APIS, 'rest'] as const;
export const DELIMITERS = ['BACKQUOTE', 'CARET', 'COMMA', 'PIPE', 'SEMICOLON', 'TAB'] as const;
export const DATE_FORMATS = ['DMY', 'MDY', 'YMD'] as const;
export const DECIMAL_SEPARATORS = ['.', ','] as const;

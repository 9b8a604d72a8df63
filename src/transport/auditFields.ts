const AUDIT_FIELD = /^(CreatedDate|CreatedById|CreatedBy(\..*)?)$/;

/** A record that is sent with its own creator or time hides from a search by those. Names are of CSV or of JSON. */
export const setsAuditFields = (names: string[]): boolean => names.some((name) => AUDIT_FIELD.test(name));

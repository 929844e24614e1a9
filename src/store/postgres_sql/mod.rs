//! The table `orderflake_records` and the SQL for it, for any PostgreSQL client.
//!
//! Every parameter is given as text, and every column of a result is `text`. No statement needs
//! session state.

pub(super) mod evidence;
pub(super) mod gapless;

use crate::error::{ErrorKind, Result};
use crate::store::gapless::LARGEST_IN_SQL;
use crate::store::increment::Increment;

/// One row for each table of that name in the database, whatever the role and `search_path`: the
/// fields of a [`Found`].
///
/// Row-level security is known to hide nothing only under a policy of `USING (true)`, with no
/// restrictive one beside it.
pub(crate) const FIND: &str = "
    WITH policy AS (
        SELECT p.*, pg_get_expr(polqual, polrelid) = 'true' AS takes_all, r.rolname,
            coalesce(pg_get_expr(polqual, polrelid), 'false') = 'false'
                AND coalesce(pg_get_expr(polwithcheck, polrelid), 'false') = 'false' AS takes_none
        FROM pg_policy p JOIN pg_roles r ON r.rolname IN ('anon', 'authenticated', current_user)
            AND EXISTS (SELECT FROM unnest(polroles) AS named
                WHERE CASE WHEN named = 0 THEN true ELSE pg_has_role(r.oid, named, 'USAGE') END)
        WHERE polrelid IN (SELECT oid FROM pg_class WHERE relname = 'orderflake_records'))
    SELECT n.nspname::text, (c.relpersistence = 'p')::text,
        EXISTS (
            SELECT FROM pg_roles r WHERE r.rolname IN ('anon', 'authenticated')
            AND has_schema_privilege(r.oid, n.oid, 'USAGE')
            AND (has_table_privilege(r.oid, c.oid, 'DELETE')
                OR has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE'))
            AND (NOT c.relrowsecurity OR r.rolbypassrls OR pg_has_role(r.oid, c.relowner, 'USAGE') OR (
                SELECT bool_or(polpermissive AND polcmd <> 'r' AND NOT takes_none)
                    AND NOT bool_or(NOT polpermissive AND polcmd = '*' AND takes_none
                        AND polqual IS NOT NULL)
                FROM policy WHERE polrelid = c.oid AND rolname = r.rolname) IS TRUE))::text,
        (NOT row_security_active(c.oid) OR (
            SELECT bool_or(polpermissive AND takes_all) AND bool_and(polpermissive OR takes_all)
            FROM policy WHERE polrelid = c.oid AND rolname = current_user
                AND polcmd IN ('*', 'r') AND polqual IS NOT NULL) IS TRUE)::text
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relname = 'orderflake_records' AND c.relpersistence <> 't'
        AND c.relkind IN ('r', 'p', 'v', 'f')
    ORDER BY 1";

/// The server's clock, in Unix milliseconds.
pub(crate) const TIME: &str = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint::text";

/// Makes this transaction's commit wait for the disk, and for any synchronous replica, whatever
/// the server's default.
const DURABLY: &str = "
    CASE WHEN current_setting('synchronous_commit') NOT IN ('on', 'remote_apply')
    THEN set_config('synchronous_commit', 'on', true) END";

/// A row of [`FIND`].
pub(crate) struct Found {
    schema: String,
    is_logged: bool,
    /// Supabase's web API can write to it.
    is_exposed: bool,
    shows_all_rows: bool,
}

impl Found {
    pub fn new(row: &[String]) -> Result<Self> {
        let [schema, is_logged, is_exposed, shows_all_rows] = row else {
            return Err(ErrorKind::Store.error("the table was described in an unknown way"));
        };
        Ok(Self {
            schema: schema.clone(),
            is_logged: is_logged == "true",
            is_exposed: is_exposed == "true",
            shows_all_rows: shows_all_rows == "true",
        })
    }
}

/// The statements for one table. `$1` is the namespace and `$2` the name.
///
/// A write returns a row if it was made. A swap that finds its own version is made again: its
/// first commit may not have reached a synchronous replica, and the second one waits for both.
pub(crate) struct Table {
    /// With its schema, and quoted.
    pub name: String,
    /// Returns the version and the value.
    pub read: String,
    /// `$3` is the version and `$4` the value.
    pub insert: String,
    /// As `insert`, and `$5` is the expected version.
    pub update: String,
    add: String,
    /// As `add`, for a record that exists. It is less work for the server.
    add_to_existing: String,
    /// `$2` is the start of the names. Returns the name, the version and the value.
    pub list: String,
    /// Takes no parameters, and returns each namespace.
    pub namespaces: String,
    /// For [`evidence::timeline`].
    pub timeline: String,
}

impl Table {
    /// The table to use, given the rows of [`FIND`] and the schema that the user named. `None`
    /// means that the database has none: run [`create`], then look again. `option` is how the user
    /// names a schema.
    pub fn choose(found: &[Found], schema: Option<&str>, option: &str) -> Result<Option<Self>> {
        let schemas: Vec<_> = found.iter().map(|table| format!("`{}`", table.schema)).collect();
        let schemas = schemas.join(", ");
        let table = match (found, schema) {
            ([], _) => return Ok(None),
            ([only], None) => only,
            (_, None) => {
                return Err(ErrorKind::Config.error(format!(
                    "`orderflake_records` exists in several schemas ({schemas}), and separate \
                     tables can issue the same numbers; name the one to use with {option}"
                )));
            }
            (_, Some(schema)) => found.iter().find(|t| t.schema == schema).ok_or_else(|| {
                ErrorKind::Config.error(format!(
                    "`orderflake_records` exists in {schemas} but not in schema `{schema}`, and a \
                     second table would start every count again; name the existing schema, or \
                     create the second table yourself"
                ))
            })?,
        };
        let name = table_name(Some(&table.schema));
        if !table.is_logged {
            return Err(ErrorKind::Config.error(format!(
                "`orderflake_records` is unlogged, so a crash would empty it; run `ALTER TABLE \
                 {name} SET LOGGED`"
            )));
        }
        if table.is_exposed {
            return Err(ErrorKind::Config.error(format!(
                "the role `anon` or `authenticated` can change `orderflake_records`, which on \
                 Supabase opens it to the web API; run `REVOKE ALL ON {name} FROM PUBLIC, anon, \
                 authenticated`, or `ALTER TABLE {name} ENABLE ROW LEVEL SECURITY` with no policy \
                 for them"
            )));
        }
        if !table.shows_all_rows {
            return Err(ErrorKind::Config.error(format!(
                "row-level security may hide rows of `orderflake_records` from this role, and hidden \
                 counts would look unused; as its owner, run `CREATE POLICY orderflake ON {name} TO \
                 THIS_ROLE USING (true)`, and drop any restrictive policy"
            )));
        }
        Ok(Some(Self::named(&name)))
    }

    /// The statement for an increment. `$3` to `$6` are [`add_parameters`], and the row is for
    /// [`add_answer`].
    pub fn add(&self, increment: &Increment) -> &str {
        // A floor nearly always comes from this process's last write to the record.
        if increment.floor > 0 { &self.add_to_existing } else { &self.add }
    }

    fn named(table: &str) -> Self {
        let durably = format!("WITH durable AS (SELECT {DURABLY})");
        let insert = format!("INSERT INTO {table} AS r (namespace, name, version, value)");
        let or_update = "ON CONFLICT (namespace, name) DO UPDATE SET version = $3";
        let (amount, floor, limit) = ("$4::bigint", "$5::bigint", "$6::bigint");
        let end = format!("greatest(substr(r.value, 9)::bigint, {floor}) + {amount}");
        // `CASE` keeps the cast from seeing anything but a count of at most 18 digits.
        let raise = format!(
            "value = 'v1 last=' || ({end})
            WHERE CASE WHEN r.value ~ '^v1 last=[0-9]+$' AND octet_length(r.value) <= 26
                    AND octet_length(r.version) = 32 AND ltrim(r.version, '0123456789abcdef') = ''
                THEN {end} <= {limit} AND r.version <> $3 END"
        );
        let answer = format!("RETURNING substr(value, 9), {DURABLY}");
        Self {
            name: table.into(),
            read: format!("SELECT version, value FROM {table} WHERE namespace = $1 AND name = $2"),
            insert: format!(
                "{durably} {insert} SELECT $1::text, $2::text, $3::text, $4::text FROM durable
                {or_update} WHERE r.version = $3 AND r.value = $4 RETURNING version"
            ),
            update: format!(
                "{durably} UPDATE {table} SET version = $3, value = $4 FROM durable
                WHERE namespace = $1 AND name = $2 AND (version = $5 OR version = $3 AND value = $4)
                RETURNING version"
            ),
            add: format!(
                "{insert} SELECT $1::text, $2::text, $3::text, 'v1 last=' || ({floor} + {amount})
                WHERE {floor} + {amount} <= {limit} {or_update}, {raise} {answer}"
            ),
            add_to_existing: format!(
                "UPDATE {table} AS r SET version = $3, {raise} AND namespace = $1 AND name = $2
                {answer}"
            ),
            list: format!(
                "SELECT name, version, value FROM {table}
                WHERE namespace = $1 AND left(name, length($2::text)) = $2"
            ),
            namespaces: format!("SELECT DISTINCT namespace FROM {table}"),
            timeline: format!(
                "{}, (SELECT concat(oid, '.', to_regclass({})::oid) FROM pg_database
                    WHERE datname = current_database())",
                evidence::TIMELINE,
                literal(table)
            ),
        }
    }
}

/// The parameters of [`Table::add`] that follow the key.
pub(crate) fn add_parameters(increment: &Increment) -> [String; 4] {
    let &Increment { version, amount, floor, limit } = increment;
    // Past the largest, either one is also past the limit, so nothing is written.
    let [amount, floor] = [amount, floor].map(|count| count.min(LARGEST_IN_SQL + 1));
    let limit = limit.min(LARGEST_IN_SQL);
    [version.to_string(), amount.to_string(), floor.to_string(), limit.to_string()]
}

/// What [`Store::add`](crate::Store::add) returns, given the column that [`Table::add`] returned.
///
/// With no row, nothing was written: the count is full, too large or already reserved, or the
/// record is missing or holds no count. `add_by_swapping` then gives the answer or the
/// error.
pub(crate) fn add_answer(increment: &Increment, end: Option<&str>) -> Option<u64> {
    Some(end?.parse::<u64>().ok()?.saturating_sub(increment.amount))
}

/// A script that creates the table unless some schema has one. Send it as one simple query,
/// outside any transaction.
///
/// The lock orders simultaneous creations, and `READ COMMITTED` lets the later ones see the first.
/// Supabase's web API acts as the roles `anon` and `authenticated`, which are granted every new
/// table in `public`.
pub(crate) fn create(schema: Option<&str>) -> String {
    let table = table_name(schema);
    let block = format!(
        "BEGIN
            PERFORM pg_advisory_xact_lock(hashtext('orderflake_records'));
            IF EXISTS ({FIND}) THEN RETURN; END IF;
            CREATE TABLE {table} (
                namespace text NOT NULL,
                name      text NOT NULL,
                version   text NOT NULL,
                value     text NOT NULL,
                PRIMARY KEY (namespace, name)
            );
            IF EXISTS (SELECT FROM pg_roles WHERE rolname IN ('anon', 'authenticated')) THEN
                ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
            END IF;
        END"
    );
    format!("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; DO {}", literal(&block))
}

/// `text` as a string constant, whatever `standard_conforming_strings` says.
pub(crate) fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''"))
}

fn table_name(schema: Option<&str>) -> String {
    let schema = schema.map(|schema| format!("\"{}\".", schema.replace('"', "\"\"")));
    format!("{}orderflake_records", schema.unwrap_or_default())
}

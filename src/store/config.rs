//! The text of config.toml.

/// A resolved config as TOML, with schedules on one line as people write them.
pub(crate) fn to_toml(resolved: &toml::Table) -> String {
    resolved.iter().map(entry_to_toml).collect()
}

/// One key or table of such a config.
pub(crate) fn entry_to_toml(entry: (&String, &toml::Value)) -> String {
    let line = |(key, value): (&String, &toml::Value)| format!("{key} = {value}\n");
    match entry.1.as_table() {
        Some(table) => format!("\n[{}]\n{}", entry.0, table.iter().map(line).collect::<String>()),
        None => line(entry),
    }
}

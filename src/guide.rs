//! The manual, one topic a page.

/// Each page links to its neighbours as files. The definitions here come first, and so win.
macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {$(
        /// [counters]: crate::guide::counters
        /// [deployment]: crate::guide::deployment
        /// [durability]: crate::guide::durability
        /// [failover]: crate::guide::operating#after-a-failover
        /// [guarantees]: crate::guide::guarantees
        /// [integration]: crate::guide::integration
        /// [operating]: crate::guide::operating
        /// [payments]: crate::guide::reading#certain-finds
        /// [performance]: crate::guide::performance
        /// [reading]: crate::guide::reading
        /// [recipes]: crate::guide::recipes
        /// [schemes]: crate::guide::schemes
        /// [servers]: crate::guide::servers
        /// [sql]: crate::guide::sql
        /// [templates]: crate::guide::templates
        /// [unknown]: crate::guide::durability#what-cannot-be-known
        ///
        #[doc = include_str!(concat!("../docs/", $file))]
        pub mod $name {}
    )*};
}

pages! {
    architecture: "architecture.md",
    command_line: "command-line.md",
    counters: "counters.md",
    deployment: "deployment.md",
    durability: "durability.md",
    guarantees: "guarantees.md",
    integration: "integration.md",
    layouts: "layouts.md",
    operating: "operating.md",
    performance: "performance.md",
    reading: "reading.md",
    recipes: "recipes.md",
    schemes: "schemes.md",
    servers: "servers.md",
    sql: "sql.md",
    storage: "storage.md",
    templates: "templates.md",
    testing: "testing.md",
    typed_numbers: "typed-numbers.md",
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
